SELECT count(*) FILTER (idle IS NULL OR idle > 1800000), sum(idle) FILTER (idle <= 1800000)
FROM (SELECT epoch_ms(time) - lag(epoch_ms(time)) OVER (PARTITION BY distinct_id ORDER BY time)
               AS idle
      FROM events);
