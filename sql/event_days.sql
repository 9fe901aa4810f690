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
FROM (
    SELECT
        stream, day, event_id,
        ROW_NUMBER() OVER (
            PARTITION BY stream, day ORDER BY COALESCE(SUM(volume), 0) DESC, SUM(thousandths) DESC, event_id
        ) AS place,
        CAST(SUM(volume) AS BIGINT) AS searches,
        SUM(thousandths) / 1000 AS attention,
        CAST(SUM(sightings) AS BIGINT) AS sightings,
        MAX(label) AS label,
        MAX(headline_id) AS headline_id
    FROM (
        -- A query counts once, at its peak. Whole thousandths add up alike in any order.
        SELECT
            stream, day, event_id, MAX(volume) AS volume, ROUND(1000 * MAX(attention)) AS thousandths,
            COUNT(*) AS sightings,
            MAX(CASE as_label WHEN 1 THEN query END) AS label,
            MAX(CASE as_headline WHEN 1 THEN headline_id END) AS headline_id
        FROM (
            SELECT
                s.stream, s.day, p.event_id, p.query_key, p.query, p.volume, p.headline_id,
                COALESCE(p.attention, 0) AS attention,
                ROW_NUMBER() OVER (
                    PARTITION BY s.stream, s.day, p.event_id
                    ORDER BY COALESCE(p.label_fit, 0) DESC, p.slot, COALESCE(p.rank, 0), LENGTH(p.query), p.query_key
                ) AS as_label,
                ROW_NUMBER() OVER (
                    PARTITION BY s.stream, s.day, p.event_id
                    ORDER BY p.headline_id IS NULL, COALESCE(p.headline_fit, 0) DESC, p.headline_id
                ) AS as_headline
            FROM slots AS s
            -- CROSS JOIN makes SQLite join in the order written: from the day to its sightings.
            CROSS JOIN profiles AS p
            WHERE p.stream = s.stream AND p.slot = s.slot AND p.event_id IS NOT NULL
        ) AS seen
        GROUP BY stream, day, event_id, query_key
    ) AS peaks
    GROUP BY stream, day, event_id
) AS ranked
JOIN events AS e ON e.id = ranked.event_id
LEFT JOIN documents AS d ON d.id = ranked.headline_id
