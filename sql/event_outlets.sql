-- Who covered a news event, how much, and how early.
-- Order: event_id, documents DESC, first_published_at, outlet
SELECT
    e.stream,  -- The stream.
    e.event_id,  -- The event.
    e.first_day,  -- The event's first day.
    e.last_day,  -- The event's last day.
    d.outlet,  -- The publisher.
    COUNT(*) AS documents,  -- Its documents in the event.
    SUM(CASE WHEN held.is_copy THEN 1 ELSE 0 END) AS copies,  -- Those that repeat an earlier headline.
    MIN(d.published_at) AS first_published_at  -- When it published the first.
FROM news_events AS e
JOIN event_documents AS held ON held.event_id = e.event_id
JOIN documents AS d ON d.id = held.document_id
WHERE d.outlet <> ''
GROUP BY e.stream, e.event_id, e.first_day, e.last_day, d.outlet
