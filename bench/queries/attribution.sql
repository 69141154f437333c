SELECT coalesce(source::VARCHAR, 'organic'), count(*), coalesce(sum(revenue), 0)
FROM (SELECT arg_min(utm_source, time) AS source, sum(amount) FILTER (name = 'Purchase') AS revenue
      FROM events GROUP BY distinct_id)
GROUP BY source;
