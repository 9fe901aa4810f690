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
        SELECT
            MAX(CASE rank WHEN 1 THEN entry END) || MAX(CASE rank WHEN 2 THEN ', ' || entry ELSE '' END)
            || MAX(CASE rank WHEN 3 THEN ', ' || entry ELSE '' END) || MAX(CASE rank WHEN 4 THEN ', ' || entry ELSE '' END)
            || MAX(CASE rank WHEN 5 THEN ', ' || entry ELSE '' END) || MAX(CASE rank WHEN 6 THEN ', ...' ELSE '' END)
        FROM (
            SELECT rank, query || ' (' || sightings || ')' AS entry FROM event_queries WHERE event_id = e.event_id
        ) AS entries
    ) AS queries  -- Its five best queries, each with its sightings.
FROM news_events AS e
WHERE e.days >= 1
