-- Where each day's sightings went: dropped, and by which test, or kept, and with which verdict.
-- Order: day DESC
SELECT
    s.stream,  -- The stream.
    s.day,  -- The day.
    COUNT(*) AS sightings,  -- Popular queries: one for each query and slot.
    SUM(CASE WHEN p.reason = 'too few documents' THEN 1 ELSE 0 END) AS few_documents,  -- Dropped: too few documents.
    SUM(CASE WHEN p.reason = 'cohesiveness' THEN 1 ELSE 0 END) AS not_cohesive,  -- Dropped: below H_min.
    SUM(CASE WHEN p.reason = 'no burst' THEN 1 ELSE 0 END) AS no_burst,  -- Dropped: no more is written than usual.
    SUM(CASE WHEN p.reason = 'time span' THEN 1 ELSE 0 END) AS too_spread,  -- Dropped: over T_max.
    SUM(CASE WHEN p.reason = 'confidence' THEN 1 ELSE 0 END) AS low_confidence,  -- Dropped: unlikely to be an event.
    SUM(CASE WHEN p.verdict <> 'dropped' THEN 1 ELSE 0 END) AS kept,  -- Passed the filter.
    SUM(CASE WHEN p.verdict = 'new' THEN 1 ELSE 0 END) AS began,  -- Kept, and began an event.
    SUM(CASE WHEN p.verdict = 'joined' THEN 1 ELSE 0 END) AS joined,  -- Kept, and added to an event.
    SUM(CASE WHEN p.verdict = 'repeat' THEN 1 ELSE 0 END) AS repeated  -- Kept, but added nothing new.
FROM slots AS s
JOIN profiles AS p ON p.stream = s.stream AND p.slot = s.slot
GROUP BY s.stream, s.day
