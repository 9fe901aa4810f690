"""Similarity between a profile and an event (section 5.2.2), or between two groups of them."""

import numpy as np

from eventdetect.arrays import Floats
from eventdetect.news.online.comparison import Pairs
from eventdetect.slots import PER_DAY

DOUBT = "the chance that it is about nothing"
SEVERAL = 4  # Few labelled pairs have more queries on both sides, so the judge is not asked to tell them apart.
IN_FULL = 0.9  # Headlines that hold this share of a query name it.


def query_similarity(pairs: Pairs) -> Floats:
    """Equation 8: exp(-days / 2) since the event last took the same query."""
    return pairs.product("queries").clip(max=1)


def similarity(pairs: Pairs) -> Floats:
    """Equation 9: the cosine between the centroids (equation 4), and the similarity of the queries."""
    return pairs.cosine("words") + query_similarity(pairs)


def evidence(pairs: Pairs) -> dict[str, Floats]:
    """What the `same` judge sees of each pair. `why` shows these names, in which "it" is the smaller side.

    Circumstances count for trends that came with a headline or two of their own, which say too little by themselves.
    Where reports had to be found, they say enough, and circumstances only mislead.
    """
    is_thin = pairs.small["with headline"] / pairs.small["sightings"]
    is_thin[is_thin == 0] = np.nan
    circumstances = {name: values * is_thin for name, values in _circumstances(pairs).items()}
    return _reports(pairs) | circumstances | {"whether it came with a headline": is_thin}


def _reports(pairs: Pairs) -> dict[str, Floats]:
    small, large = pairs.small, pairs.large
    shared = small.share("documents", of=np.minimum(small["documents"], large["documents"]))
    mentioned, mentioning = (side.share("mentions", of=side.squares["asked"]) for side in (small, large))
    is_linked = (shared > 0) | (query_similarity(pairs) > 0) | (np.maximum(mentioned, mentioning) > IN_FULL)
    quiet_slots = np.maximum(small["first"], large["first"]) - np.minimum(small["last"], large["last"])
    return {
        "likeness of headlines": np.sqrt(pairs.cosine("words")),
        "headlines in common": shared,
        # A big story holds the reports of its satellites: a goal scorer's trend should join the match's event.
        "its headlines in a bigger story": shared * np.log(large["documents"] / small["documents"]).clip(min=0),
        # Two earthquakes on one day have much the same words, but no query, headline or place in common.
        "whether anything links them": is_linked.astype(float),
        "a query in common": query_similarity(pairs),
        "its query in the event's headlines": mentioned,
        "the event's queries in its headlines": mentioning,
        # These three tell a team's next match from its last.
        "whether it is a contest": small["contests"] / small["queries"],
        "quiet time between them": np.log1p(quiet_slots.clip(min=0) / PER_DAY),
        "time between their reports": np.log1p(np.abs(small["reported"] - large["reported"]) / 24),
        "whether both are events already": pairs.are_events.astype(float),
        # Above even odds it would begin an event of its own, so more confidence is no reason to join.
        DOUBT: (0.5 - small["confidence"] / small["sightings"]).clip(min=0),
    }


def _circumstances(pairs: Pairs) -> dict[str, Floats]:
    small, large = pairs.small, pairs.large
    sighting_pairs = small["sightings"] * large["sightings"]
    return {
        "likeness of queries": np.sqrt(pairs.cosine("asked")),
        "likeness of sections": pairs.product("sections") / sighting_pairs,
        "whether both are sport": small["sport"] * large["sport"] / sighting_pairs,
        "likeness of topics": pairs.cosine("topic"),
        # An event of many subjects has a little of any topic, but its trends are not like this one.
        "likeness of their trends, one by one": pairs.product("topic") / sighting_pairs,
        "how well it keeps to one topic": np.sqrt(small.squares["topic"].clip(min=0)) / small["sightings"],
        "how well the event keeps to one topic": np.sqrt(large.squares["topic"].clip(min=0)) / large["sightings"],
        "its confidence": small["confidence"] / small["sightings"],
        "the event's confidence": large["confidence"] / large["sightings"],
        "its searches": np.log1p(small["volume"]),
        "the event's trends in the same hour": np.log1p(pairs.product("hour") / small["sightings"]),
        "the event's trends in the hours around": np.log1p(pairs.product("hours") / small["sightings"]),
        "closeness in time": pairs.product("hours") / sighting_pairs,
        "similar headlines in the same hours": np.sqrt(pairs.cosine("words")) * pairs.cosine("hours"),
        "its number of queries": np.log(small["queries"].clip(max=SEVERAL)),
        "the event's number of queries": np.log(large["queries"]),
        "the event's searches": np.log1p(large["volume"]),
        "whether the event is a contest": large["contests"].clip(max=1),
    }
