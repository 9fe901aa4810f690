"""Single queries, in an event or not: what became of each in a month, and how it did in the latest week."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.special import kl_div

from eventdetect.arrays import Array, changes, encode, ranges, ratio, users_of
from eventdetect.clicks.eco.bursts import SHOULDER_EVIDENCE
from eventdetect.clicks.eco.events import Summary, Verdict, WeekQuery
from eventdetect.clicks.eco.log import Month
from eventdetect.clicks.eco.verdicts import OPENING_DAYS
from eventdetect.clicks.eco.window import SEARCH, Window
from eventdetect.settings.clicks import MIN_USERS, MONTH_QUERIES

WEEK = 7
WEEK_QUERIES = 100  # Of the top ones, and of the rising ones.
RISING_LIFT = 1.5


@dataclass(frozen=True)
class Outcome:
    """What became of some searches."""

    searches: Array
    verdict: Verdict
    evidence: float | None = None
    label: str | None = None  # Their event's.


def summary(window: Window, hurdle: float) -> Summary:
    month, logged = window.months[-1], window.logged_days
    real_days = logged[window.day_users[logged] >= MIN_USERS]
    return Summary(
        first_day=window.date(logged[0]) if len(logged) else month.first_day,
        last_day=window.date(logged[-1]) if len(logged) else month.first_day,
        is_stray=len(real_days) < OPENING_DAYS or window.date(real_days[-1]) < month.first_day,
        counted=window.counted,
        searches=int(month.weight.sum()),
        clicked=int(month.clicks.sum()),
        left_out={why: count for why, count in month.left_out.items() if count},
        evidence_needed=round(hurdle, 1),
    )


def month_queries(window: Window, outcomes: list[Outcome]) -> pa.Table:
    """The last month's commonest queries, as rows of `click_month_queries`. Later outcomes overrule earlier ones."""
    month = window.months[-1]
    users, clicking = _users(month, slice(None))
    outcomes = [Outcome(np.empty(0, SEARCH), "usual"), *outcomes]
    outcome = np.zeros(len(users), int)
    for number, one in enumerate(outcomes):
        outcome[window.in_last_month(one.searches["query"])] = number
    left_out = np.zeros_like(users)
    for why, sent in month.automated.items():
        senders = np.bincount(np.unique(sent, axis=1)[0], minlength=len(users))
        left_out += senders
        in_event = np.array([one.verdict == "event" for one in outcomes])[outcome]
        outcome[(senders > users) & ~in_event] = len(outcomes)
        outcomes.append(Outcome(outcomes[0].searches, why))

    # A crawler's ids are not people, but what it asks for is no person's secret either.
    shown = np.flatnonzero(np.maximum(users, left_out) >= MIN_USERS)
    shown = shown[_commonest(month.queries.take(shown), (users + left_out)[shown], MONTH_QUERIES)]
    lengths = np.diff(month.starts)[shown]
    rows, days = ranges(month.starts[shown], lengths), len(month.day_users)
    cells = np.repeat(np.arange(len(shown)), lengths) * days + month.day[rows]
    daily = np.bincount(cells, month.weight[rows], len(shown) * days).reshape(-1, days)
    fates = {
        name: pa.array([getattr(one, name) for one in outcomes], kind).take(outcome[shown])
        for name, kind in {"verdict": pa.string(), "evidence": pa.float64(), "label": pa.string()}.items()
    }
    return pa.table(
        {
            "query": month.queries.take(shown),
            "users": users[shown],
            "clicking_users": clicking[shown],
            "left_out_users": left_out[shown],
            "peak_day": np.datetime64(month.first_day) + daily.argmax(axis=1),
            "peak_users": daily.max(axis=1).astype(np.int64),
        }
        | fates
    )


def week_queries(window: Window, dispersion: float) -> list[WeekQuery]:
    """The top and the rising queries of the log's last seven days, beside the seven before."""
    if not len(window.logged_days):
        return []
    stop = window.logged_days[-1] + 1
    this_week, week_before = (slice(max(stop - n * WEEK, 0), max(stop - (n - 1) * WEEK, 0)) for n in (1, 2))
    names, users, clicking = _week(window, this_week, MIN_USERS)
    earlier_names, earlier_users, _ = _week(window, week_before, 1)
    again, before = pc.index_in(earlier_names, names), np.zeros_like(users)
    before[again.drop_null()] = earlier_users[np.flatnonzero(again.is_valid())]

    # A query rises if it outgrew the whole log by more than chance. One is added, as none before is not never.
    growth = float(ratio(window.traffic[this_week].sum(), window.traffic[week_before].sum()))
    expected = (before + 1) * growth
    evidence = kl_div(users, expected).round(6) if growth else np.zeros(len(users))
    rose = np.flatnonzero((users >= RISING_LIFT * expected) & (evidence >= SHOULDER_EVIDENCE * dispersion))
    top = {n: rank for rank, n in enumerate(_commonest(names, users, WEEK_QUERIES), 1)}
    rising = {n: rank for rank, n in enumerate(rose[_commonest(names.take(rose), evidence[rose], WEEK_QUERIES)], 1)}
    has_click_rates = 0 < window.click_rate < 1 and window.months[-1].rows.has_click_rates
    return [
        WeekQuery(
            query=names[n].as_py(),
            first_day=window.date(max(this_week.start, window.logged_days[0])),
            last_day=window.date(stop - 1),
            users=int(users[n]),
            users_before=int(before[n]) if growth else None,
            clicking_users=int(clicking[n]) if has_click_rates else None,
            top_rank=top.get(n),
            rising_rank=rising.get(n),
        )
        for n in top | rising
    ]


def _week(window: Window, days: slice, fewest: int) -> tuple[pa.Array, Array, Array]:
    """The queries that had at least `fewest` users on some days, their users, and those who clicked."""
    month = window.months[-1]
    if days.start >= (first := window.number(month.first_day)):
        rows = np.flatnonzero(window.logged_among(days)[first:].take(month.day))
        texts, (users, clicking) = month.queries, _users(month, rows)
    else:  # Each month numbers queries and users in its own way, so this takes several times as long.
        searches = window.on_days(days)
        queries, places = np.unique(searches["query"], return_inverse=True)
        numbers, texts = encode(window.texts(queries))
        numbers, clicked = numbers[places], searches["clicks"] > 0
        clickers = searches[clicked]
        clickers["weight"] = clickers["clicks"]
        users, clicking = users_of(numbers, searches, len(texts)), users_of(numbers[clicked], clickers, len(texts))
    kept = np.flatnonzero(users >= fewest)
    return texts.take(kept), users[kept], clicking[kept]


def _users(month: Month, rows: Array | slice) -> tuple[Array, Array]:
    """Each query's distinct users in some searches, and those who clicked. A query's searches are in order of user."""
    query, user = month.query[rows], month.user[rows]

    def total(counts: Array) -> Array:
        some = np.flatnonzero(counts)
        firsts = some[changes(query[some], user[some])]
        return np.bincount(query[firsts], counts[firsts], len(month.queries)).astype(np.int64)

    return total(month.weight[rows]), total(month.clicks[rows])


def _commonest(texts: pa.Array, sizes: Array, most: int) -> Array:
    order = [("size", "descending"), ("text", "ascending")]
    return np.asarray(pc.sort_indices(pa.table({"size": sizes, "text": texts}), order)[:most], np.int64)
