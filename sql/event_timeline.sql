-- A news event's interest in every slot from its first to its last.
-- Order: event_id, slot
SELECT
    e.stream,  -- The stream.
    e.id AS event_id,  -- The event.
    e.label,  -- Its best query.
    s.day,  -- The slot's day.
    s.slot,  -- The slot's end.
    s.status,  -- The slot's input. If missing, no sightings does not mean no interest.
    COUNT(p.slot) AS sightings,  -- How many of the event's queries were popular.
    CAST(COALESCE(SUM(ROUND(p.attention)), 0) AS BIGINT) AS attention,  -- Their headlines an hour, over their rank.
    MIN(p.rank) AS best_rank,  -- The highest place that one of them had on the chart.
    COALESCE(MAX(p.matches), 0) AS documents,  -- The most documents that one of them matched.
    CAST(SUM(p.volume) AS BIGINT) AS searches  -- Their volumes, added up. Empty if the source gives none.
FROM events AS e
JOIN slots AS s ON s.stream = e.stream AND s.slot BETWEEN e.first_slot AND e.last_slot
LEFT JOIN profiles AS p ON p.event_id = e.id AND p.slot = s.slot
GROUP BY e.stream, e.id, e.label, s.day, s.slot, s.status
