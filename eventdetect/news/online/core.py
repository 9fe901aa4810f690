"""A profile's coherent core: how likely each document is to tell the story that made people search."""

import numpy as np

from eventdetect.arrays import Flags, Floats, ratio
from eventdetect.news.online.profiles import Profiles, by_row

FEW_HITS = 5  # A source that gives no more than this many has chosen them.
RESEMBLANCE_MIN = 0.06
LONGEST_LEAD_HOURS = 36  # A query that has trended for longer owes its place to newer reports than its first.
USUAL_LEAD_DAYS = 0.25  # How long before a trend its cause is usually published.
TINY = 0.01  # Keeps a weight above zero.


def strays(profiles: Profiles) -> Flags:
    """Hits that neither show the query nor resemble those that do: a search of full text finds passing mentions."""
    is_trusted = profiles.is_shown | profiles.is_attached
    is_stray = ~is_trusted & (profiles.rows.sizes[profiles.rows.of] > FEW_HITS)
    if is_stray.any():
        is_stray &= profiles.mean_cosine(np.where(is_trusted, 1, TINY)) < RESEMBLANCE_MIN
    return is_stray[profiles.row_of_match]


def timeliness(days_early: Floats) -> Floats:
    """How likely a report is to have caused a trend, from how many days before the trend it came.

    >>> timeliness(np.array([-0.75, 0.25, 1.25, 3.25])).round(2).tolist()
    [0.37, 1.0, 0.37, 0.05]
    """
    return np.exp(-np.abs(days_early - USUAL_LEAD_DAYS))


def evidence(profiles: Profiles) -> dict[str, Floats]:
    """What the `core` judge sees of each row."""
    rows, vectors = profiles.rows, profiles.vectors
    query_length = profiles.query_lengths[rows.of]
    asked_in_title = profiles.words.sum(profiles.is_asked[profiles.cell_of_word] & profiles.in_title)
    query_in_title = ratio(asked_in_title, query_length).clip(max=1)
    is_vouched_for = profiles.is_attached | ~profiles.is_shown  # A source returned it for this query.
    days_early = profiles.days_old - profiles.chosen.trending_hours.clip(max=LONGEST_LEAD_HOURS)[rows.of] / 24

    # A first guess from time and title says whose resemblance counts. Rows that many resemble are the centre.
    first_guess = timeliness(days_early) * (0.5 + np.maximum(query_in_title, is_vouched_for))
    support = profiles.mean_cosine(first_guess)
    centrality = first_guess * (support + TINY) ** 2
    central_support = profiles.mean_cosine(centrality)
    days_from_centre = profiles.days_old - rows.mean(profiles.days_old, centrality)[rows.of]
    return {
        "support": np.sqrt(support),
        "central_support": np.sqrt(central_support),
        "share_of_best_support": np.sqrt(
            ratio(central_support + TINY**2, rows.max(central_support)[rows.of] + TINY**2)
        ),
        "others_support": np.sqrt(rows.mean(support, first_guess))[rows.of],
        "nearest": np.sqrt(by_row(profiles.cosines).max(profiles.cosines.data)),
        "in_title": np.maximum(query_in_title, is_vouched_for),
        "query_share": by_row(vectors).sum(vectors.data**2 * profiles.is_asked[vectors.indices]),
        "days_early": days_early.clip(min=0),
        "days_from_centre": np.abs(days_from_centre),
        "length": np.log1p(profiles.words.sizes),
        "one_word_query": (query_length == 1).astype(float),
        "burst": np.log(profiles.query_bursts)[rows.of],
        "rows": np.log(rows.sizes[rows.of]),
        "attached": profiles.is_attached.astype(float),
        "any_attached": profiles.has_own_headline[rows.of].astype(float),
        "attached_support": np.sqrt(profiles.mean_cosine(profiles.is_attached.astype(float))),
    }
