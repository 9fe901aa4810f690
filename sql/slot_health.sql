-- Every three-hour slot, and whether its input arrived. A quiet slot is complete; a broken one is not.
-- Order: slot DESC
SELECT
    s.stream,  -- The stream.
    s.day,  -- The day that holds most of the slot, in the stream's time zone.
    s.slot,  -- The slot's end.
    s.status,  -- open, collecting, complete, partial or missing.
    COALESCE(s.slot BETWEEN h.first_slot AND h.last_slot, FALSE) AS is_detected,  -- Whether the detector has passed it.
    s.reason  -- Why it is partial or missing, or what optional sources missed.
FROM slots AS s
LEFT JOIN streams AS h ON h.stream = s.stream
