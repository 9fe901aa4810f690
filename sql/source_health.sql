-- How each source answered on each day. Polls of live sources are kept for thirty days.
-- Order: day DESC, source
SELECT
    stream,  -- The stream.
    day,  -- The day of the slots that the requests were for.
    source,  -- The source's name in the settings.
    COUNT(*) AS requests,  -- Polls and searches that were sent.
    SUM(CASE WHEN is_failure THEN 1 ELSE 0 END) AS failures,  -- Those with no answer, a frozen one, or one read in part.
    COALESCE(SUM(items), 0) AS items,  -- Queries or documents that it returned.
    MAX(CASE WHEN status = 'ok' THEN asked_at END) AS last_success_at,  -- Its last good answer.
    MAX(CASE WHEN is_failure THEN asked_at END) AS last_failure_at  -- Its last failure.
FROM (
    SELECT s.stream, s.day, p.source, p.status, p.items, p.polled_at AS asked_at,
        p.status IN ('failed', 'frozen', 'partial') AS is_failure
    FROM slots AS s JOIN polls AS p ON p.stream = s.stream AND p.slot = s.slot
    UNION ALL
    SELECT s.stream, s.day, q.source, q.status, q.items, q.searched_at, q.status IN ('failed', 'partial')
    FROM slots AS s JOIN searches AS q ON q.stream = s.stream AND q.slot = s.slot
    WHERE q.status <> 'skipped'
) AS asked
GROUP BY stream, day, source
