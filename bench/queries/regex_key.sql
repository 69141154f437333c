SELECT coalesce(nullif(regexp_extract(url, '^https?://[^/]+/([a-z]+)', 1), ''), 'front page')
         AS section,
       count(*)
FROM events
WHERE name IN ('Page View', 'View Product')
GROUP BY section;
