\echo Use "CREATE EXTENSION bitbloom" to load this file. \quit
