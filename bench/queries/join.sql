SELECT plan, name, count(*)
FROM events JOIN people USING (distinct_id)
WHERE age < 40
GROUP BY plan, name;
