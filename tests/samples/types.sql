-- How DuckDB 1.5 made types.parquet.
COPY (
  SELECT 9007199254740993 AS id, 12.34::DECIMAL(9, 2) AS price, true AS paid,
         TIMESTAMPTZ '2024-03-01 09:00:00.123456+00' AS "at", DATE '1969-12-31' AS day,
         '123e4567-e89b-12d3-a456-426614174000'::UUID AS key,
         {name: 'é', tags: ['a', NULL]} AS user, MAP {1: 2} AS counts, '{"a": [1]}'::JSON AS extra
  UNION ALL SELECT NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL
) TO 'types.parquet';
