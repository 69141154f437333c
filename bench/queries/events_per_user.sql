SELECT n // 10 * 10 AS bucket, count(*)
FROM (SELECT count(*) AS n FROM events GROUP BY distinct_id)
GROUP BY bucket;
