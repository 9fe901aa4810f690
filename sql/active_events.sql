-- News events that can still take queries, the most recently seen first.
-- Order: last_slot DESC, strength DESC, event_id
SELECT
    stream,  -- The stream.
    event_id,  -- The event.
    label,  -- Its best query.
    first_day,  -- The day of its first sighting.
    last_day,  -- The day of its last sighting.
    last_slot,  -- The end of the slot of its last sighting.
    sightings,  -- How often its queries were popular.
    strength,  -- How big it is, from 0 to 1.
    headline  -- The headline that stands for it best.
FROM news_events
WHERE status = 'active'
