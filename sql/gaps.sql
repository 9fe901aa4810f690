-- Unbroken runs of slots whose input was missing or partial.
-- Order: first_slot DESC
SELECT
    stream,  -- The stream.
    MIN(day) AS first_day,  -- The day of the gap's first slot.
    MAX(day) AS last_day,  -- The day of its last slot.
    MIN(slot) AS first_slot,  -- The end of its first slot.
    MAX(slot) AS last_slot,  -- The end of its last slot.
    COUNT(*) AS slots,  -- How many slots it spans.
    status,  -- missing or partial.
    reason  -- What went wrong.
FROM (
    -- Slots are contiguous, so this difference is the same all along a run.
    SELECT
        stream, day, slot, status, reason,
        ROW_NUMBER() OVER (PARTITION BY stream ORDER BY slot)
        - ROW_NUMBER() OVER (PARTITION BY stream, status, reason ORDER BY slot) AS run
    FROM slots
) AS numbered
WHERE status IN ('missing', 'partial')
GROUP BY stream, status, reason, run
