"""From a burst that passed the test to an event: its days, label, queries, pages, graph and series."""

from dataclasses import dataclass
from functools import cached_property
from heapq import nsmallest

import numpy as np
from msgspec.structs import replace

from eventdetect.arrays import Array, ratio, users_of
from eventdetect.clicks.eco import bipartite_graph, bursts, campaigns, ranking, verdicts
from eventdetect.clicks.eco.bursts import DECIMALS, Burst
from eventdetect.clicks.eco.events import ClickEvent, Day, Edge, Finding, Strength, UnmetSearch
from eventdetect.clicks.eco.labels import Shown, Vocabulary, Wordings
from eventdetect.clicks.eco.sessions import Sessions
from eventdetect.clicks.eco.verdicts import Topic
from eventdetect.clicks.eco.window import Window, head_count, within
from eventdetect.settings.clicks import MIN_USERS
from eventdetect.settings.stream import StreamSettings

LONGEST_DAYS = 42
LENGTHS = {"day": 3, "week": 14, "month": LONGEST_DAYS}  # The most days of each.
BUSY_SHARE = 0.1
USUAL_DAYS = 28
MARGIN_DAYS = 7
HALF_STRENGTH = 3  # An event with this many times the evidence that it needs has strength 0.5.
SHOWN_PAIRS = 5
UNMET_SHARE = 0.2


@dataclass(frozen=True)
class Describer:
    window: Window
    sessions: Sessions
    vocabulary: Vocabulary
    hurdles: verdicts.Hurdles
    settings: StreamSettings

    def finding(self, topic: Topic, nodes: Array, joins: Array, burst: Burst, evidence: float) -> Finding | None:
        """`nodes` has each search's node, and `joins` the topic's edges. Too few users or shared words give nothing."""
        window, traffic, logged = self.window, self.window.traffic, self.window.logged_days
        # Relative to the size of the log, or a later rise in traffic would make the tail look like the peak.
        days = main_days((topic.votes - burst.usual_rate * traffic) / window.level, burst.days)
        during = (topic.searches["day"] >= days.start) & (topic.searches["day"] < days.stop)
        searches = topic.searches.compress(during)
        count = head_count(searches)
        wordings = Wordings(window, topic.searches, during, self.vocabulary)
        if count < self.settings.clicks.min_users or not (label := wordings.label()):
            return None

        users, expected = topic.users, _expected(topic, burst, days).round(2)
        usual = float(expected[days].sum())
        times_usual = round(float(users[days].sum() / usual), 1) if usual >= 1 else None
        peak = days.start + int(
            np.lexsort((-users[days], ((expected - users) / window.level)[days].round(2 * DECIMALS)))[0]
        )
        around = slice(max(days.start - MARGIN_DAYS, 0), min(days.stop + MARGIN_DAYS, len(traffic)))
        length, peak_day = days.stop - days.start, window.date(peak)
        provisional = verdicts.is_going_on(burst, window)

        shown = wordings.shown(label)
        edges = _edges(shown, nodes[during], joins)
        pages = ranking.pages(self.sessions.of(searches)[0], self.sessions)
        size = _size(times_usual, count, window.counted)
        event = ClickEvent(
            label=label,
            first_day=window.date(days.start),
            peak_day=peak_day,
            last_day=window.date(days.stop - 1),
            month=peak_day.replace(day=1),
            days=length,
            length=next(name for name, most in LENGTHS.items() if length <= most),
            period=_period(peak, days, logged),
            provisional=provisional,
            users=count,
            expected_users=round(usual, 1),
            strength=round(evidence / (evidence + HALF_STRENGTH * self.hurdles.event), 3),
            reason=f"{size}, peaking on {peak_day.day} {peak_day:%B}",
            times_usual=times_usual,
            evidence=round(evidence, 1),
            evidence_needed=round(self.hurdles.early if provisional else self.hurdles.event, 1),
            counted=window.counted,
            campaign=campaigns.is_link(label, wordings, shown, days, self.sessions),
            queries=ranking.queries(shown, tuple(edge[:2] for edge in edges)),
            pages=pages,
            edges=[Edge(shown[one].text, shown[other].text, kind, weight) for one, other, kind, weight in edges],
            series=[
                Day(window.date(n), int(users[n]), float(expected[n]))
                for n in logged[(logged >= around.start) & (logged < around.stop)].tolist()
            ],
            strengths=self._strengths(shown, days, around),
            unmet_searches=self._unmet(shown, burst, days),
        )
        if event.campaign:
            event = replace(event, reason=f"Probably a campaign link: {event.reason}")
        raised = window.date(burst.days.start), window.date(burst.days.stop - 1)
        opening = verdicts.is_opening(burst, traffic) or event.period == "before"
        return Finding(
            event, raised, wordings.shares(), opening, verdicts.is_early(burst, evidence, topic, self.hurdles)
        )

    @cached_property
    def _collections(self) -> tuple[Array, list[str]]:
        """For each day and hour of the window, the number of its collection; and when each collection starts."""
        granularity = self.settings.clicks.granularity
        hours = np.datetime64(self.window.first_day, "h") + np.arange(len(self.window.traffic) * 24).reshape(-1, 24)
        starts, numbers = np.unique(bipartite_graph.collections(hours, granularity), return_inverse=True)
        texts = np.datetime_as_string(starts, "m" if granularity == "hour" else "D").tolist()
        return numbers.reshape(hours.shape), [text.replace("T", " ") for text in texts]

    def _strengths(self, shown: list[Shown], days: slice, around: slice) -> list[Strength]:
        """The strength vectors of the event's query-page pairs with most users."""
        names, (collections, starts) = self.sessions.pages, self._collections
        histories = [within(query.history, around) for query in shown]
        actions, places = self.sessions.of(np.concatenate(histories))
        clicked = actions["page"] >= 0
        clicks = actions.compress(clicked)
        query = np.arange(len(shown)).repeat(list(map(len, histories)))[places[clicked]]
        pairs, pair = np.unique(query * len(names) + clicks["page"], return_inverse=True)
        day, hour = np.divmod((clicks["time"] - np.datetime64(self.window.first_day)) // np.timedelta64(1, "h"), 24)
        during = (day >= days.start) & (day < days.stop)
        users = users_of(pair[during], clicks.compress(during), len(pairs))
        named = [
            (-count, number // len(names), names[number % len(names)], n)
            for n, (count, number) in enumerate(zip(users.tolist(), pairs.tolist(), strict=True))
            if count >= MIN_USERS
        ]
        best, collection = nsmallest(SHOWN_PAIRS, named), collections[day, hour]
        listed = np.unique(collections[around][self.window.is_logged[around]])  # All but those in gaps of the log.
        counts = np.zeros((len(best), len(listed)))
        for row, (*_, n) in zip(counts, best, strict=True):
            row[:] = np.bincount(collection[pair == n], clicks["weight"][pair == n], len(starts))[listed]
        vectors = bipartite_graph.strengths(counts).round(4).tolist()
        return [
            Strength(rank, starts[n], shown[number].text, page, strength)
            for rank, ((_, number, page, _), vector) in enumerate(zip(best, vectors, strict=True), 1)
            for n, strength in zip(listed.tolist(), vector, strict=True)
        ]

    def _unmet(self, shown: list[Shown], burst: Burst, days: slice) -> list[UnmetSearch]:
        """The queries that rose with the event, and that few of their users clicked anything for."""
        if not self.window.click_rate:  # The log records no clicks, so it cannot tell.
            return []
        traffic, found = self.window.traffic, []
        few = min(UNMET_SHARE, self.window.click_rate / 2)  # Where most searches get no click, a fifth is not few.
        share = traffic[days].sum() / max(traffic.sum() - traffic[burst.days].sum(), 1)
        for query in shown:
            if (clicking := head_count(within(query.history, days), "clicks")) <= few * query.users:
                expected = float(
                    share * (query.history["weight"].sum() - within(query.history, burst.days)["weight"].sum())
                )
                if query.users >= self.settings.clicks.min_lift * expected:
                    found.append(UnmetSearch(query.text, query.users, round(expected, 1), clicking))
        return found


def _edges(shown: list[Shown], nodes: Array, joins: Array) -> list[tuple[int, int, str, float]]:
    """What really brought the shown queries together: a phrase that they hold, or an edge between two phrases.

    A node is drawn as its commonest query. `nodes` has the node of each of the event's searches.
    """
    first_of_node: dict[int, int] = {}
    found = []
    for number in sorted(range(len(shown)), key=lambda n: -shown[n].users):
        first = first_of_node.setdefault(int(np.bincount(nodes[shown[number].rows]).argmax()), number)
        if first != number:
            found.append((first, number, "phrase", 1.0))
    for one, other, kind, weight in joins.tolist():
        if one in first_of_node and other in first_of_node:
            found.append((first_of_node[one], first_of_node[other], kind, weight))
    return sorted(found)


def _expected(topic: Topic, burst: Burst, days: slice) -> Array:
    """Users by day, had the topic kept pace with all others as in the weeks before (at the log's start, after).

    The burst test's own baseline leaves out a long build-up, and so may be far below what anyone would have expected.
    """
    ordinary = topic.window.is_logged.copy()
    for other in topic.bursts:
        ordinary[other.days] &= other is burst
    chosen = np.flatnonzero(ordinary[: days.start])[-USUAL_DAYS:]
    if len(chosen) < verdicts.OPENING_DAYS:
        chosen = np.append(chosen, days.stop + np.flatnonzero(ordinary[days.stop :])[:USUAL_DAYS])
    others = topic.window.traffic_without(topic.searches)
    return np.asarray(others * ratio(topic.users[chosen].sum(), others[chosen].sum()))


def _size(times_usual: float | None, users: int, counted: str) -> str:
    if times_usual is None:
        return f"{users:,} {counted} where there are usually next to none"
    return f"{times_usual:,.{0 if times_usual >= 10 else 1}f} times usual"


def main_days(excess: Array, raised: slice) -> slice:
    """The stretch that stands most above a tenth of the peak, so that a long, thin tail is not part of the event."""
    sums = bursts.running_sum(excess[raised] - BUSY_SHARE * excess[raised].max())
    lengths = np.arange(len(sums)) - np.arange(len(sums))[:, None]
    gains = np.where((lengths > 0) & (lengths <= LONGEST_DAYS), (sums - sums[:, None]).round(2 * DECIMALS), -np.inf)
    start, stop = divmod(int(gains.argmax()), len(sums))
    return slice(raised.start + start, raised.start + stop)


def _period(peak: int, days: slice, seen: Array) -> str:
    """Before the log's period if it only fades from the first day, and after if it only grows up to the last."""
    third = (days.stop - days.start) // 3
    if days.start <= seen[0] and peak < days.start + third:
        return "before"
    return "after" if days.stop >= seen[-1] and peak >= days.stop - third else "in"
