-- The latest change to each event of either kind. Read the rows past the highest sequence that you have seen: fetch
-- the added and the changed again, and delete the merged and the removed.
-- Order: sequence
SELECT
    v.stream,  -- The stream.
    v.sequence,  -- The change's number. A change that is not yet visible will have a higher one.
    v.kind,  -- news or clicks.
    v.event_id,  -- The event.
    v.change,  -- added, changed, merged or removed.
    v.successor_id,  -- The event that took a merged one in.
    v.first_sequence  -- The number of the event's first change. If you have not read that far, it is new to you.
FROM event_versions AS v
