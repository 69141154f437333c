SELECT country, sum(amount) FROM events WHERE name = 'Purchase' AND amount > 50 GROUP BY country;
