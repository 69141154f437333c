SELECT count(*) FILTER (starts), count(*), sum(idle) FILTER (NOT starts)
FROM (SELECT lag(time) OVER (PARTITION BY distinct_id ORDER BY time) AS previous,
             epoch_ms(time) - epoch_ms(previous) AS idle,
             previous IS NULL OR idle > 1800000 OR previous::DATE <> time::DATE AS starts
      FROM events);
