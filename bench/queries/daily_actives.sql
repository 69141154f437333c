SELECT time::DATE AS day, count(DISTINCT distinct_id) FROM events GROUP BY day;
