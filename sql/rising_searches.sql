-- Rising now: the top and the rising searches of a click log's last seven days. Each was typed by at least three users.
-- Order: rising_rank, top_rank, query
SELECT
    stream,  -- The stream.
    first_day,  -- The first UTC day of that week.
    last_day,  -- The log's last day.
    query,  -- The search.
    users,  -- Distinct users who typed it that week. For totals, searches.
    users_before,  -- The same for the week before, if the log has it.
    CAST(users - users_before AS DOUBLE PRECISION) / NULLIF(users_before, 0) AS change,  -- 0.5 is half as many again.
    CAST(clicking_users AS DOUBLE PRECISION) / users AS click_rate,  -- The share who clicked, if the log can tell.
    rising_rank,  -- Its place among those that outgrew the log by more than chance, the surest first.
    top_rank  -- Its place by users, if among the first hundred.
FROM click_week_queries
