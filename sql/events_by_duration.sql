-- How many news events lasted at least so long (Hu, Sun and Lim, Table 2). The view has rows for each day on which
-- events began; `eventdetect report` adds them up.
-- Order: min_days
-- Sum: events, sightings
SELECT
    e.stream,  -- The stream.
    e.first_day AS day,  -- The day on which they began.
    shortest.days AS min_days,  -- The least duration: 0, 1, 2, 3, 7, 14, 21 or 28 days.
    SUM(CASE WHEN e.days >= shortest.days THEN 1 ELSE 0 END) AS events,  -- Events that lasted that long or longer.
    SUM(CASE WHEN e.days >= shortest.days THEN e.sightings ELSE 0 END) AS sightings  -- Their sightings.
FROM news_events AS e
CROSS JOIN (
    SELECT 0 AS days UNION ALL SELECT 1 UNION ALL SELECT 2 UNION ALL SELECT 3
    UNION ALL SELECT 7 UNION ALL SELECT 14 UNION ALL SELECT 21 UNION ALL SELECT 28
) AS shortest
GROUP BY e.stream, e.first_day, shortest.days
