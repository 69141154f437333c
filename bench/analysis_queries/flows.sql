WITH anchors AS (
  SELECT distinct_id, min(time) AS start FROM events WHERE name = 'Search' GROUP BY distinct_id
), paths AS (
  SELECT arg_min(name, time, 4) AS path FROM events JOIN anchors USING (distinct_id)
  WHERE time >= start GROUP BY distinct_id
)
SELECT path, count(*) AS users FROM paths GROUP BY path ORDER BY users DESC;
