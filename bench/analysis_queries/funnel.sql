WITH viewed AS (
  SELECT distinct_id, min(time) AS t, min(time) + INTERVAL 7 DAY AS deadline
  FROM events WHERE name = 'View Product' GROUP BY distinct_id
), added AS (
  SELECT distinct_id, deadline, min(time) AS t FROM events JOIN viewed USING (distinct_id)
  WHERE name = 'Add to Cart' AND time > viewed.t AND time <= deadline GROUP BY ALL
), checked_out AS (
  SELECT distinct_id, deadline, min(time) AS t FROM events JOIN added USING (distinct_id)
  WHERE name = 'Checkout' AND time > added.t AND time <= deadline GROUP BY ALL
), bought AS (
  SELECT distinct_id, min(time) AS t FROM events JOIN checked_out USING (distinct_id)
  WHERE name = 'Purchase' AND time > checked_out.t AND time <= deadline GROUP BY ALL
)
SELECT 1, count(*) FROM viewed UNION ALL SELECT 2, count(*) FROM added
UNION ALL SELECT 3, count(*) FROM checked_out UNION ALL SELECT 4, count(*) FROM bought;
