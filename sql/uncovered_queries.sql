-- Demand without coverage: queries that trended on a day but matched none of the stream's own_domains, or fewer than
-- three documents and joined no event.
-- Order: day DESC, searches DESC, sightings DESC, best_rank, query_key
SELECT
    s.stream,  -- The stream.
    s.day,  -- The day.
    p.query_key,  -- The query, case-folded.
    CASE
        WHEN MAX(p.matches) = 0 THEN 'no documents'
        WHEN MAX(p.matches) < 3 AND MAX(p.event_id) IS NULL THEN 'few documents'
        ELSE 'none of our own'
    END AS gap,  -- no documents, few documents, or none of our own.
    COUNT(*) AS sightings,  -- In how many of the day's slots it was popular.
    MIN(p.rank) AS best_rank,  -- Its highest place on the chart.
    MAX(p.matches) AS documents,  -- The most documents that it matched.
    MAX(p.own_matches) AS own_documents,  -- The most from own_domains. Empty if the stream has none.
    MAX(p.volume) AS searches,  -- Its highest volume that day. Empty if the source gives none.
    MAX(p.event_id) AS event_id  -- The event that it joined, if any.
FROM slots AS s
-- CROSS JOIN makes SQLite join in the order written: from the day to its sightings.
CROSS JOIN profiles AS p
WHERE p.stream = s.stream AND p.slot = s.slot AND COALESCE(p.reason, '') <> 'hidden'
GROUP BY s.stream, s.day, p.query_key
HAVING (MAX(p.matches) < 3 AND MAX(p.event_id) IS NULL) OR MAX(p.own_matches) = 0
