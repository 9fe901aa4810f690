"""ECO for one month: candidates, graph, clusters, burst test, ranking."""

from collections.abc import Iterator

import numpy as np

from eventdetect.arrays import Array, count_users, groups
from eventdetect.clicks.eco import bursts, candidates, clustering, hybrid_cover_graph, pruning, verdicts
from eventdetect.clicks.eco.description import Describer
from eventdetect.clicks.eco.events import Finding
from eventdetect.clicks.eco.sessions import read_sessions
from eventdetect.clicks.eco.window import Window, within
from eventdetect.settings.stream import StreamSettings


def findings(window: Window, settings: StreamSettings) -> list[Finding]:
    """The events that a window shows, the strongest first."""
    clicks, traffic = settings.clicks, window.traffic
    if np.count_nonzero(traffic) < 2:
        return []
    phrases, totals = window.phrase_keys(clicks.min_support)
    hurdles = verdicts.hurdles(window, phrases, totals, clicks.min_evidence)
    if clicks.candidates == "phrases":
        nodes = candidates.bursting_phrases(window, phrases, hurdles, clicks)
    else:
        nodes = candidates.supported_queries(window, clicks)
    if not nodes.texts:
        return []

    def daily(owners: Array) -> Array:
        shape = (owners.max() + 1, len(traffic))
        return np.asarray(count_users(owners, nodes.searches["day"], nodes.searches["user"], shape).toarray())

    sessions = read_sessions(window, nodes.searches, clicks.session_minutes)
    actions, places = sessions.of(nodes.searches)
    owners, series = nodes.owners[places], daily(nodes.owners)
    navigational = pruning.navigational(nodes.texts, owners, actions["page"], sessions.pages, series[:, traffic > 0])
    multi_topic = pruning.multi_topic(owners, actions, sessions.visits)
    edges = hybrid_cover_graph.edges(nodes.texts, owners, actions, multi_topic, settings)
    edges = edges[~navigational[edges["first"]] & ~navigational[edges["second"]]]

    cluster = clustering.clusters(edges, series, traffic, clicks)
    promising = bursts.may_burst(daily(cluster[nodes.owners]), traffic, hurdles.candidate, clicks.min_lift)
    promising[cluster[navigational]] = False

    describer = Describer(window, sessions, multi_topic, hurdles.event, settings)
    members = groups(cluster[nodes.owners])
    found = [one for n in np.flatnonzero(promising) for one in _test(nodes.searches[members[n]], describer)]
    return sorted(found, key=lambda f: (-f.event.strength, -f.event.users, f.event.label, f.event.first_day))


def _test(topic: Array, describer: Describer) -> Iterator[Finding]:
    window, settings = describer.window, describer.settings
    votes = bursts.daily_votes(topic, len(window.traffic))
    found = bursts.find(votes, window.traffic, describer.hurdle, settings.clicks.min_lift)
    for burst in found:
        evidence = verdicts.beyond_weekday(burst, votes, window.traffic, settings.clicks.min_lift)
        if (
            verdicts.is_enough(evidence / describer.hurdle, window, within(topic, burst.core), settings)
            and verdicts.has_shape(burst, found, votes, window.traffic)
            and (finding := describer.finding(topic, burst, evidence))
        ):
            yield finding
