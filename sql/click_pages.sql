-- A click event's ranked pages. Each was clicked by at least three users.
-- Order: event_id, rank
SELECT
    e.stream,  -- The stream.
    e.id AS event_id,  -- The event.
    e.first_day,  -- The event's first day.
    e.last_day,  -- The event's last day.
    p.rank,  -- The page's place in the event, from 1.
    p.page,  -- The page, as the log names it.
    p.users,  -- Distinct users who clicked it during the event.
    p.result_rank,  -- Its mean place among the search results, if the log has one.
    c.title,  -- Its name, from `eventdetect import pages`.
    c.url  -- Its address, from the same.
FROM click_events AS e
JOIN click_event_pages AS p ON p.event_id = e.id
LEFT JOIN catalogue AS c ON c.stream = e.stream AND c.page = p.page
    AND c.edition = (SELECT MAX(edition) FROM catalogue WHERE stream = e.stream AND page = p.page)
