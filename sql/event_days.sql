-- Each day's news events, the biggest first. A day's figures and words come from that day's sightings alone.
-- Order: day DESC, place
SELECT
    ranked.stream,  -- The stream.
    ranked.day,  -- The day, in the stream's time zone.
    ranked.place,  -- The event's place that day: 1 leads.
    ranked.event_id,  -- The event.
    ranked.searches,  -- The sum of its queries' highest volumes that day. Empty if the source gives none.
    ranked.attention,  -- Its sightings that day, weighed by rank and headlines. It ranks events that have no searches.
    ranked.sightings,  -- How often its queries were popular that day.
    ranked.label,  -- The query that names it best that day.
    COALESCE(d.title, '') AS headline,  -- The best headline of that day's sightings.
    NULLIF(d.url, '') AS headline_url  -- That headline's address, if it has one.
FROM (
    SELECT
        stream, day, event_id,
        ROW_NUMBER() OVER (
            PARTITION BY stream, day
            ORDER BY COALESCE(SUM(day_volume), 0) DESC, SUM(ROUND(1000 * attention)) DESC, event_id
        ) AS place,
        CAST(SUM(day_volume) AS BIGINT) AS searches,
        SUM(ROUND(1000 * attention)) / 1000 AS attention,
        COUNT(*) AS sightings,
        MAX(CASE as_label WHEN 1 THEN query END) AS label,
        MAX(CASE as_headline WHEN 1 THEN headline_id END) AS headline_id
    FROM (
        SELECT
            s.stream, s.day, p.event_id, p.query, p.headline_id, COALESCE(p.attention, 1) AS attention,
            CASE ROW_NUMBER() OVER (PARTITION BY s.stream, s.day, p.event_id, p.query_key ORDER BY p.volume DESC NULLS LAST)
                WHEN 1 THEN p.volume
            END AS day_volume,
            ROW_NUMBER() OVER (
                PARTITION BY s.stream, s.day, p.event_id ORDER BY p.label_fit DESC, p.slot, p.rank NULLS LAST, p.headline_id
            ) AS as_label,
            ROW_NUMBER() OVER (
                PARTITION BY s.stream, s.day, p.event_id ORDER BY p.headline_fit DESC NULLS LAST, p.headline_id
            ) AS as_headline
        FROM slots AS s
        JOIN profiles AS p ON p.stream = s.stream AND p.slot = s.slot
        WHERE p.event_id IS NOT NULL
    ) AS seen
    GROUP BY stream, day, event_id
) AS ranked
LEFT JOIN documents AS d ON d.id = ranked.headline_id
