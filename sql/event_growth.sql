-- The slots in which a news event grew. It had two or more queries, and they were over a quarter bigger than its
-- queries in the slot before. Slots without input are passed over, so like is compared with like.
-- Order: slot DESC, size DESC, event_id
SELECT
    stream,  -- The stream.
    day,  -- The slot's day.
    slot,  -- The slot's end.
    event_id,  -- The event.
    size,  -- Its queries' searches in the slot or, if the source gives none, their attention.
    size_before  -- The same in the slot before.
FROM (
    SELECT
        s.stream, s.day, s.slot, p.event_id,
        CAST(SUM(COALESCE(p.volume, ROUND(1000 * p.attention) / 1000)) AS DOUBLE PRECISION) AS size,
        CAST(COALESCE((
            SELECT SUM(COALESCE(b.volume, ROUND(1000 * b.attention) / 1000)) FROM profiles AS b
            WHERE b.event_id = p.event_id
                AND b.slot = (SELECT MAX(slot) FROM profiles WHERE stream = s.stream AND slot < s.slot)
        ), 0) AS DOUBLE PRECISION) AS size_before
    FROM slots AS s
    -- CROSS JOIN makes SQLite join in the order written: from the day to its sightings.
    CROSS JOIN profiles AS p
    WHERE p.stream = s.stream AND p.slot = s.slot AND p.event_id IS NOT NULL
    GROUP BY s.stream, s.day, s.slot, p.event_id
    HAVING COUNT(*) > 1
) AS sized
WHERE size > 1.25 * size_before
