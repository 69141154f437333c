-- Counting first runs the regular expression once for each address.
SELECT coalesce(nullif(regexp_extract(url, '^https?://[^/]+/([a-z]+)', 1), ''), 'front page')
         AS section,
       sum(views)
FROM (SELECT url, count(*) AS views
      FROM events WHERE name IN ('Page View', 'View Product') GROUP BY url)
GROUP BY section;
