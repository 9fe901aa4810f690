-- Demand without coverage in a click log: searches that rose and seldom or never led to a click.
-- Order: first_day DESC, users DESC, query
SELECT
    stream,  -- The stream.
    first_day,  -- The first UTC day of the rise.
    last_day,  -- Its last day.
    query,  -- The search. At least three users typed it.
    users,  -- Distinct users who typed it on those days.
    expected_users,  -- How many its baseline predicts.
    clicking_users  -- How many of them clicked a result.
FROM click_unmet_searches
