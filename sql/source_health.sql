-- How each source answered on each day.
-- Order: day DESC, source
SELECT
    stream,  -- The stream.
    day,  -- The day of the slots that the requests were for.
    source,  -- The source's name in the settings.
    COUNT(*) AS requests,  -- Polls and searches that were sent.
    SUM(CASE WHEN status = 'failed' THEN 1 ELSE 0 END) AS failures,  -- Those that got no usable answer.
    COALESCE(SUM(items), 0) AS items,  -- Queries or documents that it returned.
    MAX(CASE WHEN status = 'ok' THEN asked_at END) AS last_success_at,  -- Its last good answer.
    MAX(CASE WHEN status = 'failed' THEN asked_at END) AS last_failure_at  -- Its last failure.
FROM (
    SELECT s.stream, s.day, p.source, p.status, p.items, p.polled_at AS asked_at
    FROM slots AS s JOIN polls AS p ON p.stream = s.stream AND p.slot = s.slot
    UNION ALL
    SELECT s.stream, s.day, q.source, q.status, q.items, q.searched_at
    FROM slots AS s JOIN searches AS q ON q.stream = s.stream AND q.slot = s.slot
    WHERE q.status <> 'skipped'
) AS asked
GROUP BY stream, day, source
