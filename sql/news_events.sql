-- Every event that the online detector found, with its days in the stream's time zone.
-- Order: first_slot DESC, strength DESC, event_id
SELECT
    e.stream,  -- The stream.
    e.id AS event_id,  -- The event.
    e.label,  -- Its best query.
    e.headline,  -- The headline that stands for it best.
    NULLIF(e.headline_url, '') AS headline_url,  -- That headline's address, if it has one.
    e.status,  -- active while it can still take queries, then archived.
    began.day AS first_day,  -- The day of its first sighting.
    peaked.day AS peak_day,  -- The day of its peak.
    ended.day AS last_day,  -- The day of its last sighting.
    e.first_slot,  -- The end of the slot of its first sighting.
    e.peak_slot,  -- The end of the slot of its peak.
    e.last_slot,  -- The end of the slot of its last sighting.
    e.days,  -- Days from the start of its first slot to the end of its last.
    e.sightings,  -- How often its queries were popular: one for each query and slot.
    e.queries,  -- Its distinct queries.
    e.documents,  -- Its documents.
    e.burst_rate,  -- Sightings for each day it lasted.
    e.strength,  -- How big it was, from 0 to 1.
    e.searches,  -- The sum of its trends' highest volumes. Empty if the source gives none.
    e.section  -- sport, entertainment, politics, business, technology, incident, weather or other. Empty if unsure.
FROM events AS e
LEFT JOIN slots AS began ON began.stream = e.stream AND began.slot = e.first_slot
LEFT JOIN slots AS peaked ON peaked.stream = e.stream AND peaked.slot = e.peak_slot
LEFT JOIN slots AS ended ON ended.stream = e.stream AND ended.slot = e.last_slot
