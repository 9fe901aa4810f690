"""Which query should name an event, and which title should be its headline.

Where reports had to be found, the best are those nearest in words to the rest. A trend that came with its own headlines
is another matter: half of those are stale or beside the point, so their topic and wording count for more than their
words. The powers for such trends are rounded from a fit to graded candidates, which `benchmarks.quality` scores.
"""

from collections.abc import Collection, Iterator, Mapping
from itertools import repeat
from math import exp, pow, sqrt

import numpy as np

from eventdetect.arrays import Floats, Groups, best_in_groups
from eventdetect.news import classifiers
from eventdetect.news.online.events import Event, Interest, Title
from eventdetect.news.online.identification import Judgement
from eventdetect.news.online.profiles import Profiles
from eventdetect.news.online.vectors import as_dict, lower_half

TITLES = 3  # So many of a profile's documents may become a headline.
LABEL_SIZE_POWER = 1 / 3  # A trend of eight times the size is twice as fit to give its event its label.
TITLE_SIZE_POWER = 1 / 8  # The title of a trend 250 times the size has twice the appeal.
STALE_DAYS = 2  # A title this old has 1/e of its appeal.
GROWTH_POWER = 1 / 4  # A young event is all like its first report, so that likeness counts for less.
UNMENTIONED = 0.05  # The coverage granted to anything, so that the rest decides among those that no report names.
MANGLED = 1e-3  # What is left of the fit of a title that its source mangled, so that any clean one wins.

# For a trend that came with its own headlines:
CONTEST_APPEAL = 10  # "Spain vs Argentina" names a match better than any of its players does.
LABEL_CONFIDENCE_POWER, LABEL_VOLUME_POWER = 3, 1 / 6
HAPPENING_POWER = 1.3  # Of the chance that a title's wording tells of a happening.
WORDS_POWER = 0.2  # What is left of the say of its words, and of its being a report.
TOPIC_WEIGHT = 2.4  # A title right on its event's topic has e to this power times the fit of an unrelated one.


def label_appeal(confidence: float, volume: int, is_contest: bool) -> float:
    """Of a trend that came with a headline."""
    appeal = pow(confidence, LABEL_CONFIDENCE_POWER) * pow(max(volume, 1), LABEL_VOLUME_POWER)
    return appeal * CONTEST_APPEAL if is_contest else appeal


def titles(profiles: Profiles, judged: Judgement, fit: Floats, sizes: list[float]) -> list[dict[int, Title]]:
    """Each profile's best few. One appeals if it is relevant, new, a report, and of a trend that many searched for."""
    index, matched, row = profiles.index, profiles.match_documents, profiles.row_of_match
    freshness = np.exp(-profiles.days_old / STALE_DAYS)
    promise = (fit * freshness + profiles.is_attached)[row] + 2 * ~index.is_mangled[matched]
    best = best_in_groups(profiles.matches, promise, TITLES)
    rows, owners = row[best], Groups(profiles.matches.of[best], profiles.rows.count)

    documents, document = np.unique(matched[best], return_inverse=True)  # Most are in several profiles.
    is_thin = profiles.has_own_headline[owners.of]
    reports, happening, topics = classifiers.read_titles(index.titles.take(documents).to_pylist(), bool(is_thin.any()))
    confidence = np.array([chance or 1 for chance in judged.confidence])[owners.of]
    worded = (reports**WORDS_POWER * happening**HAPPENING_POWER)[document] * confidence
    appeal = np.where(is_thin, worded, reports[document]) * judged.relevance[rows] * freshness[rows]
    appeal *= np.array(sizes)[owners.of] ** TITLE_SIZE_POWER

    title, term_codes = index.title_terms(documents)
    all_terms, topics = lower_half(term_codes).tolist(), topics.astype(np.float32)
    terms = [all_terms[part] for part in Groups(title, len(documents)).slices()]
    chosen = zip(document.tolist(), appeal.tolist(), is_thin.tolist(), strict=True)
    found = [Title(terms[n], worth, topics[n].tobytes() if thin else b"") for n, worth, thin in chosen]
    ids = index.ids[matched[best]].tolist()
    return [dict(zip(ids[part], found[part], strict=True)) for part in owners.slices()]


class Subject:
    """What an event's reports say, to hold labels and titles against."""

    def __init__(self, event: Event) -> None:
        self.weights, self._documents = as_dict(event.centroid), event.documents
        self._length, self._growth = event.length, pow(event.length, GROWTH_POWER)

    def label_fit(self, interest: Interest, size: float) -> float:
        """The best query is much searched and says much of what the reports say: "Turkey earthquake", not "Turkey"."""
        coverage = self._coverage(as_dict(interest.terms)) * self._growth
        return interest.appeal * pow(size, LABEL_SIZE_POWER) * (coverage + UNMENTIONED)

    def best_title(self, titles: Mapping[int, Title], likeness: Iterator[float]) -> tuple[float, int]:
        """Its fit and its id. `likeness` tells, of each title that has a topic, how near that is to the event's."""
        fits = []
        for id, title in titles.items():
            nearness = self._coverage(title.terms)
            if title.topic:
                nearness = pow(nearness + UNMENTIONED, WORDS_POWER) * exp(TOPIC_WEIGHT * next(likeness))
            fit = title.appeal * nearness * self._growth
            fits.append((fit * MANGLED if self._documents[id].is_mangled else fit, id))
        return max(fits)

    def _coverage(self, terms: Collection[int]) -> float:
        """The cosine between some terms and the centroid."""
        return sum(map(self.weights.get, terms, repeat(0.0))) / sqrt(len(terms) or 1) / self._length
