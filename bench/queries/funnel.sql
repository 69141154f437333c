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
SELECT CASE WHEN bought.t IS NOT NULL THEN 4 WHEN checked_out.t IS NOT NULL THEN 3
            WHEN added.t IS NOT NULL THEN 2 ELSE 1 END AS step,
       count(*)
FROM viewed
LEFT JOIN added USING (distinct_id)
LEFT JOIN checked_out USING (distinct_id)
LEFT JOIN bought USING (distinct_id)
GROUP BY step;
