SELECT country, category, count(*)
FROM events
WHERE name = 'View Product' AND price >= 20 AND os IN ('iOS', 'Android')
GROUP BY country, category;
