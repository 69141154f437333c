-- DuckDB as loaded: a typed column for each property, and rows in the order of the export.
CREATE TABLE events AS
SELECT event AS name, p.distinct_id, epoch_ms(p.time) AS time, p."$insert_id" AS insert_id,
       p.mp_processing_time_ms, p.mp_country_code AS country, p."$os" AS os,
       p."$browser" AS browser, p.app_version, p."$current_url" AS url, p.product_id, p.category,
       p.price, p.quantity, p.amount, p.load_ms, p.query, p.utm_source, p.coupon, p.error_code
FROM read_ndjson(getvariable('export') || '/events-*.jsonl', columns = {
  event: 'VARCHAR',
  properties: 'STRUCT(
    distinct_id VARCHAR, time BIGINT, "$insert_id" VARCHAR, mp_processing_time_ms BIGINT,
    mp_country_code VARCHAR, "$os" VARCHAR, "$browser" VARCHAR, app_version VARCHAR,
    "$current_url" VARCHAR, product_id VARCHAR, category VARCHAR, price DOUBLE, quantity INTEGER,
    amount DOUBLE, load_ms INTEGER, query VARCHAR, utm_source VARCHAR, coupon VARCHAR,
    error_code VARCHAR)'
}) AS export(event, p);

CREATE TABLE people AS
SELECT "$distinct_id" AS distinct_id, unnest("$properties")
FROM read_ndjson(getvariable('export') || '/profiles.jsonl');
