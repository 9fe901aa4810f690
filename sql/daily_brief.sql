-- Each day's events: new, growing, steady or fading. News interest is compared for each slot that had input, so
-- neither a gap nor a day that has only begun makes an event fade.
-- Order: day DESC, interest DESC, strength DESC, event_id
SELECT
    e.stream,  -- The stream.
    seen.day,  -- The day.
    e.event_id,  -- The event.
    'news' AS kind,  -- news or clicks.
    e.label,  -- The query that names it.
    CASE
        WHEN e.first_day = seen.day THEN 'new'
        WHEN 4 * seen.today * seen.slots_before > 5 * seen.earlier * seen.slots_today OR seen.earlier = 0 THEN 'growing'
        WHEN 5 * seen.today * seen.slots_before < 4 * seen.earlier * seen.slots_today THEN 'fading'
        ELSE 'steady'
    END AS trend,  -- new, growing (up by over a quarter), fading (down by over a fifth) or steady.
    seen.today AS interest,  -- The day's sightings of a news event, or users of a click event.
    seen.earlier AS interest_before,  -- The same on the last day before it that had input.
    e.strength,  -- How big the whole event is, from 0 to 1.
    e.headline AS summary  -- A news event's headline, or the reason that a click event counts as one.
FROM (
    SELECT
        d.stream, d.day, p.event_id, d.slots AS slots_today, d.slots_before,
        SUM(CASE WHEN s.day = d.day THEN 1 ELSE 0 END) AS today,
        SUM(CASE WHEN s.day = d.day THEN 0 ELSE 1 END) AS earlier
    FROM (
        SELECT
            stream, day, COUNT(*) AS slots,
            LAG(day, 1, day) OVER (PARTITION BY stream ORDER BY day) AS day_before,
            LAG(COUNT(*)) OVER (PARTITION BY stream ORDER BY day) AS slots_before
        FROM slot_health
        WHERE is_detected AND status <> 'missing'
        GROUP BY stream, day
    ) AS d
    -- CROSS JOIN makes SQLite join in the order written: from the day to its sightings.
    CROSS JOIN slots AS s
    CROSS JOIN profiles AS p
    WHERE s.stream = d.stream AND s.day IN (d.day, d.day_before)
        AND p.stream = s.stream AND p.slot = s.slot AND p.event_id IS NOT NULL
    GROUP BY d.stream, d.day, p.event_id, d.slots, d.slots_before
) AS seen
JOIN news_events AS e ON e.event_id = seen.event_id AND e.stream = seen.stream
UNION ALL
SELECT
    stream, day, id, 'clicks', label,
    CASE
        WHEN day = first_day THEN 'new'
        WHEN 4 * today > 5 * earlier THEN 'growing'
        WHEN 5 * today < 4 * earlier THEN 'fading'
        ELSE 'steady'
    END,
    today, earlier, strength, reason
FROM (
    SELECT
        e.stream, d.day, e.id, e.label, e.first_day, e.strength, e.reason, d.users AS today,
        COALESCE((
            SELECT b.users FROM click_event_days AS b WHERE b.event_id = e.id AND b.day < d.day
            ORDER BY b.day DESC LIMIT 1
        ), 0) AS earlier
    FROM click_events AS e
    JOIN click_event_days AS d ON d.event_id = e.id AND d.day BETWEEN e.first_day AND e.last_day
) AS clicked
