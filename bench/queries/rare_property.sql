SELECT error_code, app_version, count(*) FROM events WHERE error_code IS NOT NULL GROUP BY ALL;
