CALL merge_changes();
