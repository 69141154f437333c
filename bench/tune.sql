-- DuckDB tuned: enums for strings, integers for user ids, and rows sorted by user and time.
CREATE TYPE name AS ENUM (SELECT DISTINCT name FROM loaded.events ORDER BY 1);
CREATE TYPE country AS ENUM (SELECT DISTINCT country FROM loaded.events ORDER BY 1);
CREATE TYPE os AS ENUM (SELECT DISTINCT os FROM loaded.events ORDER BY 1);
CREATE TYPE browser AS ENUM (SELECT DISTINCT browser FROM loaded.events ORDER BY 1);
CREATE TYPE version AS ENUM (SELECT DISTINCT app_version FROM loaded.events ORDER BY 1);
CREATE TYPE url AS ENUM (SELECT DISTINCT url FROM loaded.events WHERE url NOTNULL ORDER BY 1);
CREATE TYPE product AS ENUM (
  SELECT DISTINCT product_id FROM loaded.events WHERE product_id NOTNULL ORDER BY 1);
CREATE TYPE category AS ENUM (
  SELECT DISTINCT category FROM loaded.events WHERE category NOTNULL ORDER BY 1);
CREATE TYPE source AS ENUM (
  SELECT DISTINCT utm_source FROM loaded.events WHERE utm_source NOTNULL ORDER BY 1);
CREATE TYPE error_code AS ENUM (
  SELECT DISTINCT error_code FROM loaded.events WHERE error_code NOTNULL ORDER BY 1);
CREATE TYPE plan AS ENUM (SELECT DISTINCT plan FROM loaded.people ORDER BY 1);

CREATE TEMPORARY TABLE ids AS
SELECT distinct_id, (row_number() OVER (ORDER BY distinct_id))::INTEGER AS id
FROM (SELECT distinct_id FROM loaded.events UNION SELECT distinct_id FROM loaded.people);

CREATE TABLE events AS
SELECT name::name AS name, id AS distinct_id, time, country::country AS country, os::os AS os,
       browser::browser AS browser, app_version::version AS app_version, url::url AS url,
       product_id::product AS product_id, category::category AS category, price, quantity, amount,
       load_ms, utm_source::source AS utm_source, coupon, error_code::error_code AS error_code
FROM loaded.events JOIN ids USING (distinct_id)
ORDER BY id, time;

CREATE TABLE people AS
SELECT id AS distinct_id, plan::plan AS plan, age
FROM loaded.people JOIN ids USING (distinct_id)
ORDER BY id;
