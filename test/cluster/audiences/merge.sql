SELECT audience_merge(CASE WHEN random() < 0.5 THEN 'things' ELSE 'grouped' END::regclass);
