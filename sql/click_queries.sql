-- A click event's ranked queries. Each was typed by at least three users.
-- Order: event_id, rank
SELECT
    e.stream,  -- The stream.
    e.id AS event_id,  -- The event.
    e.first_day,  -- The event's first day.
    e.last_day,  -- The event's last day.
    q.rank,  -- The query's place in the event, from 1.
    q.query,  -- The query.
    q.users,  -- Distinct users who typed it during the event.
    q.is_phrase,  -- It stands for longer queries that hold it, which are too rare to show.
    q.dominating AS is_dominating,  -- It is in the connected dominating set of the event's graph.
    q.closeness  -- How near it is to the other queries in that graph, from 0 to 1.
FROM click_events AS e
JOIN click_event_queries AS q ON q.event_id = e.id
