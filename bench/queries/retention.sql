WITH active AS (
  SELECT DISTINCT distinct_id, (time::DATE - DATE '2024-12-30') // 7 AS week FROM events
), cohorts AS (
  SELECT distinct_id, min(week) AS cohort FROM active GROUP BY distinct_id
)
SELECT cohort, week - cohort AS weeks_later, count(*)
FROM active JOIN cohorts USING (distinct_id)
GROUP BY ALL;
