-- A click event's users on each of its days and some on either side. Days that the log lacks have no row.
-- Order: event_id, day
SELECT
    e.stream,  -- The stream.
    e.id AS event_id,  -- The event.
    e.label,  -- The phrase that names it.
    d.day,  -- The UTC day.
    d.users,  -- Distinct users who searched for it.
    d.expected_users,  -- How many the four weeks before the event predict.
    d.day BETWEEN e.first_day AND e.last_day AS is_during  -- Whether the day is part of the event.
FROM click_events AS e
JOIN click_event_days AS d ON d.event_id = e.id
