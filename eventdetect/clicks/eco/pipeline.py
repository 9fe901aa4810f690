"""ECO for one month: candidates, graph, clusters, burst test, ranking."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from eventdetect.arrays import Array, count_users, groups
from eventdetect.clicks.eco import bursts, candidates, clustering, hybrid_cover_graph, pruning, tallies, verdicts
from eventdetect.clicks.eco.description import Describer
from eventdetect.clicks.eco.events import Finding, Reading
from eventdetect.clicks.eco.labels import Vocabulary
from eventdetect.clicks.eco.sessions import read_sessions
from eventdetect.clicks.eco.tallies import Outcome
from eventdetect.clicks.eco.verdicts import Hurdles, Topic
from eventdetect.clicks.eco.window import Window, within
from eventdetect.settings.stream import StreamSettings


@dataclass(frozen=True)
class Result:
    reading: Reading
    queries: pa.Table  # What became of the month's commonest.


def read(window: Window, settings: StreamSettings) -> Result:
    phrases, totals = window.phrase_keys(settings.clicks.min_support)
    hurdles = verdicts.hurdles(window, phrases, totals, settings.clicks.min_evidence)
    tested = list(_tested(window, phrases, hurdles, settings)) if len(window.logged_days) > 1 else []
    found = [finding for _, finding in tested if finding]
    found.sort(key=lambda one: (-one.event.strength, -one.event.users, one.event.label, one.event.first_day))
    # Of a query's outcomes, the one that got furthest is told.
    outcomes = sorted((one for one, _ in tested), key=lambda one: (bool(one.label), one.evidence or 0, one.label or ""))
    reading = Reading(tallies.summary(window, hurdles.event), found, tallies.week_queries(window, hurdles.dispersion))
    return Result(reading, tallies.month_queries(window, outcomes))


def _tested(
    window: Window, phrases: Array, hurdles: Hurdles, settings: StreamSettings
) -> Iterator[tuple[Outcome, Finding | None]]:
    clicks, traffic = settings.clicks, window.traffic
    if clicks.candidates == "phrases":
        nodes = candidates.bursting_phrases(window, phrases, hurdles, clicks)
    else:
        nodes = candidates.supported_queries(window, clicks)
    if not nodes.texts:
        return

    def daily(owners: Array) -> Array:
        shape = (owners.max() + 1, len(traffic))
        return np.asarray(count_users(owners, nodes.searches["day"], nodes.searches, shape).toarray())

    sessions = read_sessions(window, nodes.searches, clicks.session_minutes)
    actions, places = sessions.of(nodes.searches)
    owners, series = nodes.owners[places], daily(nodes.owners)
    navigational = pruning.navigational(nodes.texts, owners, actions["page"], sessions.pages, series[:, traffic > 0])
    multi_topic = pruning.multi_topic(owners, actions, sessions.visits, sessions.spread / len(window.logged_days))
    edges = hybrid_cover_graph.edges(nodes, owners, actions, multi_topic, settings)
    edges = edges[~navigational[edges["first"]] & ~navigational[edges["second"]]]
    yield Outcome(nodes.searches[navigational[nodes.owners]], "navigational"), None

    cluster, joins = clustering.clusters(edges, series, traffic, clicks)
    topics, joined = cluster[nodes.owners], cluster[joins["first"]]
    users = daily(topics)
    promising = bursts.may_burst(users, traffic, hurdles.candidate, clicks.min_lift)
    promising[cluster[navigational]] = False

    vocabulary = Vocabulary(settings.language, window, np.unique(nodes.searches["query"]))
    describer = Describer(window, sessions, vocabulary, hurdles, settings)
    members, daily_votes = groups(topics), bursts.daily_votes(nodes.searches, topics, users.shape)
    for n in np.flatnonzero(promising):
        rows, votes = members[n], daily_votes[n]
        searches, its_nodes, its_joins = nodes.searches.take(rows), nodes.owners[rows], joins.compress(joined == n)
        topic = Topic(window, searches, users[n], votes, bursts.find(votes, traffic, hurdles.early, clicks.min_lift))
        for burst in topic.bursts:
            verdict, evidence = verdicts.judge(burst, topic, hurdles, settings)
            finding = describer.finding(topic, its_nodes, its_joins, burst, evidence) if verdict == "event" else None
            if finding:
                days = slice(window.number(finding.event.first_day), window.number(finding.event.last_day) + 1)
                yield Outcome(within(searches, days), verdict, round(evidence, 1), finding.event.label), finding
            else:
                verdict = "few users" if verdict == "event" else verdict
                yield Outcome(within(searches, burst.days), verdict, round(evidence, 1)), None
        for burst in [] if topic.bursts else bursts.find(votes, traffic, hurdles.candidate, clicks.min_lift):
            yield Outcome(within(searches, burst.days), "weak", round(burst.evidence, 1)), None
