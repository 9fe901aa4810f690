-- News events and click events, of any streams, that are the same happening. The news event began within the click
-- event's daily series, and they share a query, or a query of the one and the label of the other share all the words
-- of the shorter, in order. One word alone is not enough: "turkey" is not "turkey recipes".
-- Order: first_day DESC, click_event_id, news_event_id
SELECT
    pair.news_stream,  -- The news event's stream.
    pair.news_event_id,  -- The news event.
    pair.news_label,  -- Its best query.
    pair.news_first_day,  -- Its first day.
    pair.click_stream,  -- The click event's stream.
    pair.click_event_id,  -- The click event.
    pair.click_label,  -- The phrase that names it.
    pair.first_day,  -- Its first day.
    pair.last_day,  -- Its last day.
    CASE
        WHEN pair.news_first_day < pair.first_day THEN 'news'
        WHEN pair.news_first_day > pair.first_day THEN 'clicks'
        ELSE 'same day'
    END AS came_first,  -- news, clicks, or same day.
    link.query AS linking_query  -- The news event's best query that links them.
FROM (
    SELECT
        n.stream AS news_stream, n.id AS news_event_id, n.label AS news_label, s.day AS news_first_day,
        c.stream AS click_stream, c.id AS click_event_id, c.label AS click_label, c.first_day, c.last_day,
        MIN(q.rank) AS rank
    FROM click_events AS c
    JOIN click_event_days AS d ON d.event_id = c.id
    JOIN streams AS h ON TRUE
    JOIN slots AS s ON s.stream = h.stream AND s.day = d.day
    JOIN events AS n ON n.stream = s.stream AND n.first_slot = s.slot
    JOIN event_queries AS q ON q.event_id = n.id
    -- REPLACE finds one text in another on both databases, and unlike LIKE it has no wildcards.
    WHERE q.query_key IN (SELECT query FROM click_event_queries WHERE event_id = c.id)
        OR c.label LIKE '% %' AND REPLACE(' ' || q.query_key || ' ', ' ' || c.label || ' ', '') <> ' ' || q.query_key || ' '
        OR q.query_key LIKE '% %' AND REPLACE(' ' || c.label || ' ', ' ' || q.query_key || ' ', '') <> ' ' || c.label || ' '
    GROUP BY n.stream, n.id, n.label, s.day, c.stream, c.id, c.label, c.first_day, c.last_day
) AS pair
JOIN event_queries AS link ON link.event_id = pair.news_event_id AND link.rank = pair.rank
