-- The table is in order already, so the window can stream, with no sort.
SELECT count(*) FILTER (idle IS NULL OR idle > 1800000), sum(idle) FILTER (idle <= 1800000)
FROM (SELECT CASE WHEN distinct_id = lag(distinct_id) OVER ()
                  THEN epoch_ms(time) - lag(epoch_ms(time)) OVER () END AS idle
      FROM events);
