-- Each month's searches that most often ended with no click, in an event or not. It is empty if the log cannot tell.
-- Order: first_day DESC, unanswered_users DESC, query
SELECT
    stream,  -- The stream.
    month AS first_day,  -- The first UTC day of the month.
    last_day,  -- Its last day in the log.
    query,  -- The search. At least three users typed it.
    users,  -- Distinct users who typed it that month. For totals, searches.
    clicking_users,  -- How many of them clicked a result.
    users - clicking_users AS unanswered_users  -- How many did not.
FROM click_month_queries
WHERE tells_clicks AND users > clicking_users AND users >= 3
