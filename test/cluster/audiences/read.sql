SELECT 1 / (exact('things') AND exact('grouped'))::integer;
