"""The queries of the user's own click log that rose in a slot."""

from datetime import UTC, datetime, timedelta
from functools import cache
from typing import Annotated, Any, ClassVar

from msgspec import Meta

from eventdetect.slots import SLOT, last_ended, slot_of
from eventdetect.sources.base import Context, Days, Found, HistorySource, NotYet, Query

# A visit is one user's query in one slot. A query's usual share of all visits says how many to expect now.
_RISING = """
WITH visits AS (
    SELECT DISTINCT query, "user", time_bucket(INTERVAL 3 HOUR, time) AS start
    FROM read_parquet($files) WHERE time >= $since AND time < $end
), counts AS (
    SELECT query, count(*) FILTER (start = $start) AS users, count(*) FILTER (start < $start) AS earlier
    FROM visits GROUP BY query
), rates AS (
    SELECT *, sum(users) OVER () AS traffic, sum(earlier) OVER () AS baseline FROM counts
), scores AS (
    SELECT query, users, (earlier + 1) * traffic / baseline AS expected FROM rates WHERE baseline > 0
)
SELECT query, users FROM scores
WHERE users >= $min_users AND users >= $min_rise * expected
ORDER BY users * ln(users / expected) DESC, query
"""


class RisingClicks(HistorySource, frozen=True, kw_only=True):
    needs_url: ClassVar[bool] = False
    private: ClassVar[bool] = True

    min_users: Annotated[int, Meta(ge=3)] = 3  # Fewer could single out a searcher.
    min_rise: Annotated[float, Meta(ge=1)] = 3
    baseline_days: Days = 7

    def extent(self, context: Context) -> tuple[datetime, datetime] | None:
        if not context.click_files:
            return None
        ends = [str(path) for end in (min, max) for path in context.click_files[end(context.click_files)]]
        ((first, last),) = _rows("SELECT min(time), max(time) FROM read_parquet($files)", files=ends)
        return slot_of(first.replace(tzinfo=UTC)), last_ended(last.replace(tzinfo=UTC))

    def queries(self, context: Context, slot: datetime) -> Found:
        import pyarrow as pa

        from eventdetect.personal import looks_personal

        end = slot.replace(tzinfo=None)
        start = end - SLOT
        since = start - timedelta(days=self.baseline_days)
        months = (month for month in context.click_files if since.date().replace(day=1) <= month <= start.date())
        files = [str(path) for month in months for path in context.click_files[month]]
        span = "SELECT min(time), max(time) FROM read_parquet($files) WHERE time >= $start"
        first, last = _rows(span, files=files, start=start)[0] if files else (None, None)
        if not first or not last or first >= end:
            raise NotYet("no clicks have been imported for this slot")
        if last < end and max(context.click_files) <= start.date():
            raise NotYet("the imported clicks stop before the end of this slot")
        limits = {"min_users": self.min_users, "min_rise": self.min_rise}
        rising = _rows(_RISING, files=files, since=since, start=start, end=end, **limits)
        personal = looks_personal(pa.array([query for query, _ in rising], pa.string())).to_pylist()
        rising = [row for row, hidden in zip(rising, personal, strict=True) if not hidden][: self.top]
        return Found([Query(query, rank, users) for rank, (query, users) in enumerate(rising, 1)])


def _rows(sql: str, **parameters: object) -> list[Any]:
    with _engine().cursor() as cursor:
        return list(cursor.execute(sql, parameters).fetchall())


@cache
def _engine() -> Any:
    from eventdetect import engine

    return engine.connect()
