WITH viewed AS (
  SELECT distinct_id, time, time + INTERVAL 1 HOUR AS deadline
  FROM events WHERE name = 'View Product'
), added AS (
  SELECT e.distinct_id, e.time, deadline FROM (FROM events WHERE name = 'Add to Cart') e
  ASOF JOIN viewed p ON e.distinct_id = p.distinct_id AND e.time > p.time WHERE e.time <= deadline
), checked_out AS (
  SELECT e.distinct_id, e.time, deadline FROM (FROM events WHERE name = 'Checkout') e
  ASOF JOIN added p ON e.distinct_id = p.distinct_id AND e.time > p.time WHERE e.time <= deadline
), bought AS (
  SELECT e.distinct_id FROM (FROM events WHERE name = 'Purchase') e
  ASOF JOIN checked_out p ON e.distinct_id = p.distinct_id AND e.time > p.time
  WHERE e.time <= deadline
)
SELECT 1, count(DISTINCT distinct_id) FROM viewed
UNION ALL SELECT 2, count(DISTINCT distinct_id) FROM added
UNION ALL SELECT 3, count(DISTINCT distinct_id) FROM checked_out
UNION ALL SELECT 4, count(DISTINCT distinct_id) FROM bought;
