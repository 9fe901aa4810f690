-- News events and click events, of any streams, that are the same happening. The news event touches a day of the click
-- event's series, and has one of its queries: as it is, with the year added, or without its last word. A single word
-- links them only if it is the click event's label, so "turkey" is not "turkey recipes".
-- Order: first_day DESC, click_event_id, news_event_id
SELECT
    n.stream AS news_stream,  -- The news event's stream.
    n.event_id AS news_event_id,  -- The news event.
    n.label AS news_label,  -- Its best query.
    n.first_day AS news_first_day,  -- Its first day.
    pair.stream AS click_stream,  -- The click event's stream.
    pair.id AS click_event_id,  -- The click event.
    pair.label AS click_label,  -- The phrase that names it.
    pair.first_day,  -- Its first day.
    pair.last_day,  -- Its last day.
    CASE
        WHEN n.first_day < pair.first_day THEN 'news'
        WHEN n.first_day > pair.first_day THEN 'clicks'
        ELSE 'same day'
    END AS came_first,  -- news, clicks, or same day.
    (
        SELECT query FROM event_queries WHERE event_id = n.event_id AND rank = pair.rank
    ) AS linking_query  -- The best of the news event's queries that link them.
FROM (
    SELECT c.stream, c.id, c.label, c.first_day, c.last_day, q.event_id AS news_id, MIN(q.rank) AS rank
    FROM click_events AS c
    -- CROSS JOIN makes SQLite join in the order written.
    CROSS JOIN click_event_queries AS typed
    CROSS JOIN (SELECT 'whole' AS form UNION ALL SELECT 'with year' UNION ALL SELECT 'shortened') AS forms
    CROSS JOIN event_queries AS q
    WHERE typed.event_id = c.id
        AND q.query_key = CASE forms.form
            WHEN 'whole' THEN typed.query
            WHEN 'with year' THEN typed.query || ' ' || SUBSTR(CAST(c.peak_day AS TEXT), 1, 4)
            -- Trimming every character but the space takes off the last word.
            ELSE RTRIM(RTRIM(typed.query, REPLACE(typed.query, ' ', '')))
        END
        AND (q.query_key LIKE '% %' OR q.query_key = c.label)
    GROUP BY c.stream, c.id, c.label, c.first_day, c.last_day, q.event_id
) AS pair
JOIN news_events AS n ON n.event_id = pair.news_id
WHERE EXISTS (SELECT 1 FROM click_event_days AS d WHERE d.event_id = pair.id AND d.day BETWEEN n.first_day AND n.last_day)
