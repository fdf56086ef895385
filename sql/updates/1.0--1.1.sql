-- The update from 1.0. What follows this part is made from the install script, by sql/update.awk.

\echo Use "ALTER EXTENSION bitbloom UPDATE" to load this file. \quit

