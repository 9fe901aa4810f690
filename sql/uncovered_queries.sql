-- Demand without coverage: queries that trended on a day but matched fewer than three documents, or none from the
-- stream's own_domains.
-- Order: day DESC, sightings DESC, best_rank, query_key
SELECT
    s.stream,  -- The stream.
    s.day,  -- The day.
    p.query_key,  -- The query, case-folded.
    CASE
        WHEN MAX(p.matches) = 0 THEN 'no documents'
        WHEN MAX(p.matches) < 3 THEN 'few documents'
        ELSE 'none of our own'
    END AS gap,  -- no documents, few documents, or none of our own.
    COUNT(*) AS sightings,  -- In how many of the day's slots it was popular.
    MIN(p.rank) AS best_rank,  -- Its highest place on the chart.
    MAX(p.matches) AS documents,  -- The most documents that it matched.
    MAX(p.own_matches) AS own_documents  -- The most from own_domains. Empty if the stream has none.
FROM slots AS s
JOIN profiles AS p ON p.stream = s.stream AND p.slot = s.slot
GROUP BY s.stream, s.day, p.query_key
HAVING MAX(p.matches) < 3 OR MAX(p.own_matches) = 0
