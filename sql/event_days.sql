-- Each day's news events, the biggest first. A day's figures and words come from that day's sightings alone.
-- Order: day DESC, place
SELECT
    ranked.stream,  -- The stream.
    ranked.day,  -- The day, in the stream's time zone.
    ranked.place,  -- The event's place that day: 1 leads.
    ranked.event_id,  -- The event.
    ranked.searches,  -- The sum of its queries' highest volumes that day. Empty if the source gives none.
    ranked.attention,  -- The same for the pace of their headlines over their rank. It orders events with equal searches.
    ranked.sightings,  -- How often its queries were popular that day.
    COALESCE(e.given_label, ranked.label) AS label,  -- The query that names it best that day, or an editor's name for it.
    COALESCE(d.title, '') AS headline,  -- The best headline of that day's sightings.
    NULLIF(d.url, '') AS headline_url,  -- That headline's address, if it has one.
    e.section  -- The event's section. Empty if unsure.
-- Each level has one partition and no GROUP BY, or SQLite would rank every day before it chose those asked for.
FROM (
    SELECT
        told.*,
        ROW_NUMBER() OVER (
            PARTITION BY stream, day ORDER BY COALESCE(searches, 0) DESC, attention DESC, event_id
        ) AS place
    FROM (
        SELECT
            stream, day, event_id, query AS label,
            CAST(SUM(CASE nth WHEN 1 THEN volume END) OVER of_event AS BIGINT) AS searches,
            SUM(CASE nth WHEN 1 THEN thousandths END) OVER of_event / 1000 AS attention,
            COUNT(*) OVER of_event AS sightings,
            FIRST_VALUE(headline_id) OVER (
                of_event ORDER BY headline_id IS NULL, COALESCE(headline_fit, 0) DESC, headline_id
            ) AS headline_id,
            ROW_NUMBER() OVER (
                of_event ORDER BY COALESCE(label_fit, 0) DESC, slot, COALESCE(rank, 0), LENGTH(query), query_key
            ) AS as_label
        FROM (
            -- A query counts once, at its peak. Whole thousandths add up alike in any order.
            SELECT
                s.stream, s.day, p.slot, p.event_id, p.query_key, p.query, p.rank, p.label_fit, p.headline_id,
                p.headline_fit,
                ROW_NUMBER() OVER of_query AS nth,
                MAX(p.volume) OVER of_query AS volume,
                ROUND(1000 * MAX(COALESCE(p.attention, 0)) OVER of_query) AS thousandths
            FROM slots AS s
            -- CROSS JOIN makes SQLite join in the order written: from the day to its sightings.
            CROSS JOIN profiles AS p
            WHERE p.stream = s.stream AND p.slot = s.slot AND p.event_id IS NOT NULL
            WINDOW of_query AS (PARTITION BY s.stream, s.day, p.event_id, p.query_key)
        ) AS seen
        WINDOW of_event AS (PARTITION BY stream, day, event_id)
    ) AS told
    WHERE as_label = 1
) AS ranked
JOIN events AS e ON e.id = ranked.event_id
LEFT JOIN documents AS d ON d.id = ranked.headline_id
