-- The table is in order already, so the window can stream, with no sort.
SELECT name, count(*)
FROM (SELECT name, distinct_id, lag(name) OVER () AS previous, lag(distinct_id) OVER () AS owner
      FROM events)
WHERE previous = 'Search' AND owner = distinct_id
GROUP BY name;
