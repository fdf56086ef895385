SELECT same('bitmap', 'TABLE flagged_total', 'SELECT sum(amount) FROM orders WHERE customer IN (SELECT customer FROM flagged)');
SELECT same('one column', 'TABLE by_reason', 'SELECT reason, sum(amount) FROM orders JOIN flagged USING (customer) GROUP BY 1');
SELECT same('two columns', 'TABLE by_tenant',
            'SELECT tenant, sum(amount) FROM orders JOIN flagged USING (tenant, customer) GROUP BY 1');
SELECT same('found in each partition', $$SELECT o.* FROM unnest('{R-3,R-4,R-5,R-0}'::text[]) r, find_order(r) o$$,
            $$SELECT * FROM orders WHERE reference IN ('R-3', 'R-4', 'R-5')$$);
SELECT same('a partition is skipped',
            $$SELECT line ~ 'on public.orders_2' FROM plan_of($q$SELECT * FROM find_order('R-3000')$q$) line WHERE line ~ 'never executed'$$,
            'SELECT true');
