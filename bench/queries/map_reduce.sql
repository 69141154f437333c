SELECT category, count(*), sum(quantity), sum(price * quantity)
FROM events
WHERE name = 'Add to Cart'
GROUP BY category;
