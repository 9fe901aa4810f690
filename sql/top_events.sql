-- News events of a day or more, by burst rate, with their queries (Hu, Sun and Lim, Tables 3 and 4).
-- Order: burst_rate DESC, sightings DESC, event_id
SELECT
    e.stream,  -- The stream.
    e.event_id,  -- The event.
    e.first_day,  -- The day of its first sighting.
    e.last_day,  -- The day of its last sighting.
    e.days,  -- How long it lasted.
    e.sightings,  -- How often its queries were popular: the paper's size.
    e.burst_rate,  -- Sightings for each day it lasted.
    (
        -- The two databases share no aggregate that joins texts in order.
        WITH RECURSIVE listed (rank, queries) AS (
            SELECT q.rank, q.query || ' (' || q.sightings || ')'
            FROM event_queries AS q WHERE q.event_id = e.event_id AND q.rank = 1
            UNION ALL
            SELECT q.rank, listed.queries || ', ' || q.query || ' (' || q.sightings || ')'
            FROM listed JOIN event_queries AS q ON q.event_id = e.event_id AND q.rank = listed.rank + 1
            WHERE q.rank <= 10
        )
        SELECT queries FROM listed ORDER BY rank DESC LIMIT 1
    ) AS queries  -- Its ten best queries, each with its sightings.
FROM news_events AS e
WHERE e.days >= 1
