-- A news event's headlines, the most telling first. Syndicated copies are left out.
-- Order: event_id, relevance DESC, published_at, url, title
SELECT
    d.stream,  -- The stream.
    held.event_id,  -- The event.
    s.day,  -- The day from which the detector could see the article. Empty if before the stream began.
    d.published_at,  -- When the article was published or, if it has no date, first seen.
    CASE
        WHEN d.mangled THEN held.relevance / 1000 ELSE held.relevance
    END AS relevance,  -- How well it stands for the event, from 0 to 1. Near 0 if its source damaged the title.
    d.outlet,  -- Who published it.
    d.title,  -- Its headline.
    NULLIF(d.url, '') AS url  -- Its address, if it has one.
FROM event_documents AS held
JOIN documents AS d ON d.id = held.document_id
LEFT JOIN slots AS s ON s.stream = d.stream AND s.slot = d.slot
WHERE NOT held.is_copy
