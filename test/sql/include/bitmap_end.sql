SET client_min_messages = warning;
DROP SCHEMA bitmap_test CASCADE;
