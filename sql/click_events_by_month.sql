-- Click events by month, by length, and before, in or after the log's period (Angajala and Madria, Table 5).
-- Order: month, length, peak_day, event_id
SELECT
    stream,  -- The stream.
    SUBSTR(CAST(month AS TEXT), 1, 7) AS month,  -- The month of its peak, as YYYY-MM.
    length,  -- day, week or month.
    period,  -- before (fading as the log starts), in, or after (growing as the log ends).
    id AS event_id,  -- The event.
    label,  -- The phrase that names it.
    first_day,  -- Its first UTC day.
    peak_day,  -- The day of most interest.
    last_day,  -- Its last day.
    users,  -- Distinct users who searched for it on those days.
    expected_users,  -- How many the four weeks before predict, added up over its days.
    strength,  -- How big it was, from 0 to 1.
    provisional AS is_provisional,  -- It touches the end of what has been read, so it may go on.
    reason,  -- How big it was and when it peaked, in plain words.
    times_usual,  -- Its daily users over the expected. Empty if under one was expected.
    counted,  -- What the columns of users count: users, sessions or, for totals, searches.
    campaign AS is_campaign,  -- It behaves as a link of the site's own, not as something that people type.
    evidence,  -- The burst test's.
    evidence_needed  -- What this log demands of an event.
FROM click_events
