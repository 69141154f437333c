SELECT step, sum(users) OVER (ORDER BY step DESC) FROM ($funnel) AS furthest(step, users);
