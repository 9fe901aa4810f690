-- Each day's events, the biggest first, and which way each was going as the day ended. Like event_days, it knows
-- nothing of a news event's later days.
-- Order: day DESC, kind DESC, place
SELECT
    stream,  -- The stream.
    day,  -- The day.
    event_id,  -- The event.
    'news' AS kind,  -- news or clicks.
    label,  -- The query that names it that day.
    CASE
        WHEN first_day = day THEN 'new'
        WHEN last_grown >= closing THEN 'growing'
        WHEN last_seen >= closing THEN 'steady'
        ELSE 'fading'
    END AS trend,  -- new (it began that day), growing, steady, or fading (gone from the day's last slot).
    sightings AS interest,  -- The day's sightings of a news event, or users of a click event.
    earlier AS interest_before,  -- The same on the last day before it that had input.
    strength,  -- How big the whole event is, from 0 to 1.
    headline AS summary,  -- A news event's headline that day, or the reason that a click event counts as one.
    place,  -- Its place that day among the events of its kind: 1 leads.
    searches,  -- That day's searches for a news event, if the source gives them.
    section,  -- A news event's section. Empty if unsure.
    COALESCE(last_grown >= closing, FALSE) AS is_growing  -- Whether it grew in the day's last slot, even if it is new.
FROM (
    SELECT
        d.*, e.first_day, e.strength,
        (
            SELECT MAX(g.slot) FROM event_growth AS g WHERE g.stream = d.stream AND g.day = d.day AND g.event_id = d.event_id
                AND g.slot BETWEEN e.first_slot AND e.last_slot
        ) AS last_grown,
        (
            SELECT MAX(h.slot) FROM query_history AS h WHERE h.event_id = d.event_id AND h.day = d.day
        ) AS last_seen,
        (
            -- The open slot is only part full, so the last whole one counts with it.
            SELECT COALESCE(MAX(CASE WHEN s.status IN ('complete', 'partial') THEN s.slot END), MAX(s.slot)) FROM slots AS s
            WHERE s.stream = d.stream AND s.day = d.day
                AND EXISTS (SELECT 1 FROM profiles AS p WHERE p.stream = s.stream AND p.slot = s.slot)
        ) AS closing,
        (
            SELECT COUNT(*) FROM query_history AS h WHERE h.event_id = d.event_id AND h.day = (
                SELECT MAX(s.day) FROM slots AS s WHERE s.stream = d.stream AND s.day < d.day AND s.status <> 'missing'
            )
        ) AS earlier
    FROM event_days AS d
    JOIN news_events AS e ON e.event_id = d.event_id
) AS told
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
    place, NULL, NULL, 4 * today > 5 * earlier
FROM (
    SELECT
        e.stream, d.day, e.id, e.label, e.first_day, e.strength, e.reason, d.users AS today,
        ROW_NUMBER() OVER (PARTITION BY e.stream, d.day ORDER BY d.users DESC, e.id) AS place,
        COALESCE((
            SELECT b.users FROM click_event_days AS b WHERE b.event_id = e.id AND b.day < d.day
            ORDER BY b.day DESC LIMIT 1
        ), 0) AS earlier
    FROM click_events AS e
    JOIN click_event_days AS d ON d.event_id = e.id AND d.day BETWEEN e.first_day AND e.last_day
    WHERE d.users > 0
) AS clicked
