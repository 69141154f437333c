SELECT name, count(*)
FROM (SELECT name, lag(name) OVER (PARTITION BY distinct_id ORDER BY time) AS previous FROM events)
WHERE previous = 'Search'
GROUP BY name;
