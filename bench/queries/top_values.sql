SELECT product_id, count(*) AS views
FROM events
WHERE name = 'View Product'
GROUP BY product_id
ORDER BY views DESC, product_id
LIMIT 20;
