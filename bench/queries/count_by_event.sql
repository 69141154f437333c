SELECT name, count(*) FROM events GROUP BY name;
