SELECT same('new URLs', 'TABLE fresh', $$SELECT 'https://example.com/' || i FROM generate_series(50001, 68000) i$$);
SELECT same('the filter keeps up', 'SELECT url FROM crawled, crawled_filter WHERE url <@ urls', 'TABLE crawled');
SELECT same('unseen articles', 'TABLE recommendations',
            $$VALUES (1, 'toast'), (2, 'intro'), (2, 'joins'), (2, 'vacuum'), (2, 'toast')$$);
UPDATE recent_alerts SET seen = bloom_rotate(seen, 3);
SELECT same('before it expires', $$SELECT is_new_alert('disk full')$$, 'SELECT false');
UPDATE recent_alerts SET seen = bloom_rotate(seen, 3);
SELECT same('after it expires', $$SELECT is_new_alert('disk full')$$, 'SELECT true');
SELECT same('unique visitors',
            'SELECT abs(about / (SELECT count(DISTINCT visitor)::float FROM hits) - 1) < 0.02 FROM monthly_visitors',
            'SELECT true');
