-- The slots in which a news event grew. It had two or more queries, and they were over a quarter bigger than its
-- queries in the slot before. Slots without input are passed over, and so is the stream's first.
-- Order: slot DESC, size DESC, event_id
SELECT
    stream,  -- The stream.
    day,  -- The slot's day.
    slot,  -- The slot's end.
    event_id,  -- The event.
    CAST(size AS BIGINT) AS size,  -- Its queries' searches in the slot or, if the source gives none, their attention.
    CAST(size_before AS BIGINT) AS size_before  -- The same in the slot before.
FROM (
    SELECT
        s.stream, s.day, s.slot, p.event_id,
        (
            SELECT SUM(COALESCE(volume, ROUND(attention))) FROM profiles WHERE event_id = p.event_id AND slot = s.slot
        ) AS size,
        (
            SELECT COALESCE(SUM(COALESCE(volume, ROUND(attention))), 0) FROM profiles
            WHERE event_id = p.event_id AND slot = (SELECT MAX(slot) FROM profiles WHERE stream = s.stream AND slot < s.slot)
        ) AS size_before
    FROM slots AS s
    -- CROSS JOIN makes SQLite join in the order written: from the day to its sightings.
    CROSS JOIN profiles AS p
    WHERE p.stream = s.stream AND p.slot = s.slot
        AND EXISTS (SELECT 1 FROM profiles WHERE stream = s.stream AND slot < s.slot)
        -- The event's second query stands for it, so it has one row if it has two queries or more.
        AND (SELECT COUNT(*) FROM profiles WHERE event_id = p.event_id AND slot = s.slot AND query_key < p.query_key) = 1
) AS sized
WHERE size > 1.25 * size_before
