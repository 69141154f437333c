SELECT os, quantile_disc(load_ms, [0.5, 0.9, 0.99])
FROM events
WHERE name = 'Page View'
GROUP BY os;
