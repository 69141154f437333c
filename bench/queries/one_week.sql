SELECT browser, count(*), avg(load_ms)
FROM events
WHERE time >= '2025-02-10' AND time < '2025-02-17'
GROUP BY browser;
