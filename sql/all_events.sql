-- The events of both detectors in one list.
-- Order: first_day DESC, strength DESC, event_id
SELECT
    stream,  -- The stream.
    event_id,  -- The event.
    'news' AS kind,  -- news or clicks: the detector that found it.
    label,  -- The query that names it.
    headline AS summary,  -- A news event's headline, or the reason that a click event counts as one.
    first_day,  -- Its first day. News days are in the stream's time zone, click days in UTC.
    peak_day,  -- The day of most interest.
    last_day,  -- Its last day.
    sightings AS interest,  -- Sightings of a news event; distinct users of a click event.
    strength,  -- How big it was, from 0 to 1.
    status = 'active' AS is_open,  -- Whether it may still grow.
    searches,  -- A news event's searches, if the source gives them.
    section  -- A news event's section. Empty if unsure.
FROM news_events
UNION ALL
SELECT stream, id, 'clicks', label, reason, first_day, peak_day, last_day, users, strength, provisional, NULL, NULL
FROM click_events
