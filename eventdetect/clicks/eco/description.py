"""From a burst that passed the test to an event: its days, label, queries, pages, graph and series."""

from dataclasses import dataclass
from heapq import nsmallest

import numpy as np

from eventdetect import wording
from eventdetect.arrays import Array, encode
from eventdetect.clicks.eco import bipartite_graph, bursts, hybrid_cover_graph, ranking, verdicts
from eventdetect.clicks.eco.events import ClickEvent, Day, Edge, Finding, Strength, UnmetSearch
from eventdetect.clicks.eco.labels import Shown, Wordings
from eventdetect.clicks.eco.sessions import Sessions
from eventdetect.clicks.eco.window import Window, within
from eventdetect.settings.clicks import MIN_USERS
from eventdetect.settings.stream import StreamSettings

LONGEST_DAYS = 42
BUSY_SHARE = 0.1
MARGIN_DAYS = 7
SHOWN_PAIRS = 5
UNMET_SHARE = 0.2


@dataclass(frozen=True)
class Describer:
    window: Window
    sessions: Sessions
    multi_topic: Array
    hurdle: float
    settings: StreamSettings

    def finding(self, topic: Array, burst: bursts.Burst, evidence: float) -> Finding | None:
        """`topic` is all the cluster's searches. Nothing comes of it if too few users, or no shared words, are left."""
        window, traffic = self.window, self.window.traffic
        users = bursts.daily_users(topic, len(traffic))
        votes = bursts.daily_votes(topic, len(traffic))
        days = main_days(votes - burst.rate * traffic, burst.days)
        searches = within(topic, days)
        count = len(np.unique(searches["user"]))
        wordings = Wordings(window, searches, self.settings.language)
        if count < self.settings.clicks.min_users or not (label := wordings.label()):
            return None

        # The baseline is in votes. Users who come back make the daily counts higher than that.
        expected = burst.rate * traffic * users.sum() / votes.sum()
        usual = float(burst.rate * traffic[days].sum())
        peak = days.start + int(np.lexsort((-users[days], (expected - users)[days].round(6)))[0])
        around = slice(max(days.start - MARGIN_DAYS, 0), min(days.stop + MARGIN_DAYS, len(traffic)))
        seen = np.flatnonzero(traffic)
        provisional = bool(burst.days.stop >= seen[-2])
        length = days.stop - days.start

        shown = wordings.shown(label)
        rows = np.concatenate([query.rows for query in shown])
        actions, places = self.sessions.of(searches[rows])
        owners = np.repeat(np.arange(len(shown)), [len(query.rows) for query in shown])[places]
        texts = [query.text for query in shown]
        edges = hybrid_cover_graph.edges(texts, owners, actions, self.multi_topic, self.settings)
        support = [len(np.unique(searches["user"][query.rows])) for query in shown]
        histories = self._histories(topic, searches, shown)
        event = ClickEvent(
            label=label,
            first_day=window.date(days.start),
            peak_day=window.date(peak),
            last_day=window.date(days.stop - 1),
            month=window.date(peak).replace(day=1),
            days=length,
            length="day" if length <= 3 else "week" if length <= 14 else "month",
            period=_period(peak, days, seen),
            provisional=provisional,
            users=count,
            expected_users=round(usual, 1),
            strength=round(evidence / (evidence + 3 * self.hurdle), 3),
            reason=f"{count:,} users in {wording.count(length, 'day')}, where its baseline predicts {usual:,.1f}; "
            f"evidence {evidence:,.1f}, where this log needs {self.hurdle:.1f}",
            queries=ranking.queries(shown, support, edges),
            pages=ranking.pages(self.sessions.of(searches)[0], self.sessions, self.multi_topic),
            edges=[Edge(texts[one], texts[other], *rest) for one, other, *rest in np.sort(edges).tolist()],
            series=[
                Day(window.date(int(n)), int(users[n]), round(float(expected[n]), 2))
                for n in seen
                if around.start <= n < around.stop
            ],
            strengths=self._strengths(texts, histories, owners, actions, around),
            unmet_searches=self._unmet(texts, histories, burst, days),
        )
        raised = window.date(burst.days.start), window.date(burst.days.stop - 1)
        opening = verdicts.is_opening(burst, traffic) or event.period == "before"
        return Finding(event, raised, wordings.shares(), opening)

    def _histories(self, topic: Array, searches: Array, shown: list[Shown]) -> list[Array]:
        """For each shown query, its searches on any day of the window."""
        numbers = encode(self.window.texts(topic["query"]))[0]
        inside = numbers[np.isin(topic["id"], searches["id"])]
        return [topic[np.isin(numbers, inside[query.rows])] for query in shown]

    def _strengths(
        self, texts: list[str], histories: list[Array], owners: Array, actions: Array, days: slice
    ) -> list[Strength]:
        """The strength vectors of the query-page pairs with most users, over some days."""
        granularity, names = self.settings.clicks.granularity, self.sessions.pages
        pairs = bipartite_graph.pair_users(owners, actions, (len(texts), len(names))).tocoo()
        kept = np.flatnonzero((pairs.data >= MIN_USERS) & ~self.multi_topic[pairs.col])
        best = nsmallest(SHOWN_PAIRS, kept, lambda n: (-pairs.data[n], pairs.row[n], names[pairs.col[n]]))
        hours = np.arange(*(np.datetime64(self.window.date(n), "h") for n in (days.start, days.stop)))
        hours = hours[np.repeat(self.window.traffic[days] > 0, 24)]
        starts = np.unique(bipartite_graph.collections(hours, granularity))
        counts = np.zeros((len(best), len(starts)))
        for row, n in zip(counts, best, strict=True):
            clicks = self.sessions.of(within(histories[pairs.row[n]], days))[0]
            times = clicks["time"][clicks["page"] == pairs.col[n]]
            np.add.at(row, np.searchsorted(starts, bipartite_graph.collections(times, granularity)), 1)
        labels = np.datetime_as_string(starts, "m" if granularity == "hour" else "D").tolist()
        vectors = bipartite_graph.strengths(counts).round(4).tolist()
        return [
            Strength(rank, start.replace("T", " "), texts[pairs.row[n]], names[pairs.col[n]], strength)
            for rank, (n, vector) in enumerate(zip(best, vectors, strict=True), 1)
            for start, strength in zip(labels, vector, strict=True)
        ]

    def _unmet(self, texts: list[str], histories: list[Array], burst: bursts.Burst, days: slice) -> list[UnmetSearch]:
        """The queries that rose with the event, and that few of their users clicked anything for."""
        traffic, found = self.window.traffic, []
        share = traffic[days].sum() / max(traffic.sum() - traffic[burst.days].sum(), 1)
        for text, history in zip(texts, histories, strict=True):
            actions = self.sessions.of(within(history, days))[0]
            users, clicking = (len(np.unique(part["user"])) for part in (actions, actions[actions["page"] >= 0]))
            expected = float(share * (len(history) - len(within(history, burst.days))))
            if clicking <= UNMET_SHARE * users and users >= self.settings.clicks.min_lift * expected:
                found.append(UnmetSearch(text, users, round(expected, 1), clicking))
        return found


def main_days(excess: Array, raised: slice) -> slice:
    """The stretch that stands most above a tenth of the peak, so that a long, thin tail is not part of the event."""
    sums = np.concatenate([[0], np.cumsum(excess[raised] - BUSY_SHARE * excess[raised].max())])
    lengths = np.arange(len(sums)) - np.arange(len(sums))[:, None]
    gains = np.where((lengths > 0) & (lengths <= LONGEST_DAYS), (sums - sums[:, None]).round(6), -np.inf)
    start, stop = divmod(int(gains.argmax()), len(sums))
    return slice(raised.start + start, raised.start + stop)


def _period(peak: int, days: slice, seen: Array) -> str:
    """Before the log's period if it only fades from the first day, and after if it only grows up to the last."""
    third = (days.stop - days.start) // 3
    if days.start <= seen[0] and peak < days.start + third:
        return "before"
    return "after" if days.stop >= seen[-1] and peak >= days.stop - third else "in"
