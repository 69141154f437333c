WITH active AS (
  SELECT distinct_id, (time::DATE - DATE '2024-12-30') // 7 AS week, count(*) AS events
  FROM events GROUP BY ALL
), born AS (
  SELECT distinct_id, min(week) AS cohort FROM active GROUP BY distinct_id
), sizes AS (
  SELECT cohort, count(*) AS size FROM born GROUP BY cohort
)
SELECT DATE '2024-12-30' + 7 * cohort::INTEGER, week - cohort, size, count(*)
FROM active JOIN born USING (distinct_id) JOIN sizes USING (cohort)
WHERE week > cohort OR events > 1
GROUP BY ALL;
