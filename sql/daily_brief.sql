-- Each day's events, the biggest first, and which way each was going as the day ended. Like event_days, it knows
-- nothing of a news event's later days.
-- Order: day DESC, kind DESC, place
SELECT
    today.stream,  -- The stream.
    today.day,  -- The day.
    today.event_id,  -- The event.
    'news' AS kind,  -- news or clicks.
    today.label,  -- The query that names it that day.
    CASE
        WHEN e.first_day = today.day THEN 'new'
        WHEN grown.event_id IS NOT NULL THEN 'growing'
        WHEN EXISTS (
            SELECT 1 FROM profiles AS p WHERE p.event_id = today.event_id AND p.slot BETWEEN ends.whole AND ends.latest
        ) THEN 'steady'
        ELSE 'fading'
    END AS trend,  -- new (it began that day), growing, steady, or fading (gone from the day's last slot).
    today.sightings AS interest,  -- The day's sightings of a news event, or users of a click event.
    (
        SELECT COUNT(*) FROM profiles AS p JOIN slots AS s ON s.stream = p.stream AND s.slot = p.slot
        WHERE p.event_id = today.event_id AND s.day = (
            SELECT MAX(day) FROM slots WHERE stream = today.stream AND day < today.day AND status <> 'missing'
        )
    ) AS interest_before,  -- The same on the last day before it that had input.
    e.strength,  -- How big the whole event is, from 0 to 1.
    today.headline AS summary,  -- A news event's headline that day, or the reason that a click event counts as one.
    today.place,  -- Its place that day among the events of its kind: 1 leads.
    today.searches,  -- That day's searches for a news event, if the source gives them.
    today.section,  -- A news event's section. Empty if unsure.
    grown.event_id IS NOT NULL AS is_growing  -- Whether it grew in the day's last slot (see event_growth), even if new.
FROM event_days AS today
JOIN news_events AS e ON e.event_id = today.event_id
JOIN (
    -- The open slot is only part full, so the last whole one counts with it.
    SELECT
        s.stream, s.day, MAX(s.slot) AS latest,
        COALESCE(MAX(CASE WHEN s.status IN ('complete', 'partial') THEN s.slot END), MAX(s.slot)) AS whole
    FROM slots AS s
    WHERE EXISTS (SELECT 1 FROM profiles AS p WHERE p.stream = s.stream AND p.slot = s.slot)
    GROUP BY s.stream, s.day
) AS ends ON ends.stream = today.stream AND ends.day = today.day
LEFT JOIN (
    SELECT stream, day, event_id, MAX(slot) AS slot FROM event_growth GROUP BY stream, day, event_id
) AS grown ON grown.stream = today.stream AND grown.day = today.day AND grown.event_id = today.event_id
    AND grown.slot >= ends.whole
UNION ALL
SELECT
    stream, day, id, 'clicks', label,
    CASE
        WHEN day = first_day THEN 'new'
        WHEN 4 * today > 5 * earlier THEN 'growing'
        WHEN 5 * today < 4 * earlier THEN 'fading'
        ELSE 'steady'
    END,
    today, earlier, strength, reason,
    ROW_NUMBER() OVER (PARTITION BY stream, day ORDER BY today DESC, id), NULL, NULL, 4 * today > 5 * earlier
FROM (
    SELECT
        e.stream, d.day, e.id, e.label, e.first_day, e.strength, e.reason, d.users AS today,
        COALESCE((
            SELECT b.users FROM click_event_days AS b WHERE b.event_id = e.id AND b.day < d.day
            ORDER BY b.day DESC LIMIT 1
        ), 0) AS earlier
    FROM click_events AS e
    JOIN click_event_days AS d ON d.event_id = e.id AND d.day BETWEEN e.first_day AND e.last_day
    WHERE d.users > 0
) AS clicked
