SELECT time::DATE AS day, name, count(*) FROM events GROUP BY day, name;
