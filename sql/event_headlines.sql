-- A news event's headlines, the most telling first. Syndicated copies are left out.
-- Order: event_id, relevance DESC, published_at, url
SELECT
    e.stream,  -- The stream.
    e.event_id,  -- The event.
    e.first_day,  -- The event's first day.
    e.last_day,  -- The event's last day.
    d.published_at,  -- When the article was published or, if it has no date, first seen.
    held.relevance,  -- How well it stands for the event, from 0 to 1.
    d.outlet,  -- Who published it.
    d.title,  -- Its headline.
    d.url  -- Its address.
FROM news_events AS e
JOIN event_documents AS held ON held.event_id = e.event_id
JOIN documents AS d ON d.id = held.document_id
WHERE NOT held.is_copy
