"""A profile's coherent core: how likely each document is to tell the story that made people search."""

import numpy as np

from eventdetect.arrays import Flags, Floats, ratio
from eventdetect.news.online import judges
from eventdetect.news.online.profiles import Profiles, by_row

FEW_HITS, RESEMBLANCE_MIN = 5, 0.06  # A source that gives only a few hits has chosen them.
AKIN = 0.3  # The share of the best resemblance to a profile's surest rows, below which a row is doubted.
STALE_DAYS = 1.5  # How long before a trend a report may come and not be doubted.


def strays(profiles: Profiles) -> Flags:
    """Hits that neither show the query nor resemble those that do: a search of full text finds passing mentions."""
    resemblance = profiles.mean_cosine(np.where(profiles.is_shown, 1, 0.01))
    is_stray = ~profiles.is_shown & (profiles.rows.sizes[profiles.rows.of] > FEW_HITS) & (resemblance < RESEMBLANCE_MIN)
    return is_stray[profiles.row_of_match]


def features(profiles: Profiles) -> dict[str, Floats]:
    """What the `core` judge sees of each row."""
    rows = profiles.rows
    query_length = np.array([len(query.terms) for query in profiles.queries])[rows.of]
    asked_in_title = profiles.words.sum(profiles.is_asked[profiles.cell_of_word] & profiles.in_title)
    # A hit that does not show the query and is no stray is taken at its word.
    in_title = np.maximum(ratio(asked_in_title, query_length).clip(max=1), ~profiles.is_shown)

    # The cause of a trend is published around its start. A long trend's present cause is in the last day or two.
    lead = profiles.days_old - profiles.trending_hours.clip(max=36)[rows.of] / 24
    prior = np.exp(-np.abs(lead - 0.25)) * (0.5 + in_title)
    support = profiles.mean_cosine(prior)
    centrality = prior * (support + 0.01) ** 2
    days_from_centre = profiles.days_old - rows.mean(profiles.days_old, centrality)[rows.of]
    return {
        "support": np.sqrt(support),
        "central_support": np.sqrt(profiles.mean_cosine(centrality)),
        "others_support": np.sqrt(rows.mean(support, prior))[rows.of],
        "nearest": np.sqrt(by_row(profiles.cosines).max(profiles.cosines.data)),
        "in_title": in_title,
        "query_share": profiles.vectors.power(2) @ profiles.is_asked.astype(float),
        "days_early": lead.clip(min=0),
        "days_from_centre": np.abs(days_from_centre),
        "length": np.log1p(profiles.words.sizes),
        "one_word_query": (query_length == 1).astype(float),
        "burst": np.log(profiles.query_bursts)[rows.of],
    }


def on_lead_story(profiles: Profiles, relevance: Floats, days_early: Floats) -> Floats:
    """The chance that a row tells the same story as its profile's surest rows, and so belongs among its headlines.

    The judge takes any story that has several reports, so it passes a name's second story and the one before.
    """
    resemblance = profiles.mean_cosine((relevance / (1.005 - relevance)) ** 2)
    share = ratio(resemblance, profiles.rows.max(resemblance)[profiles.rows.of])
    factor = np.sqrt((share / AKIN).clip(0.1, 1)) * np.exp(-3 * (days_early - STALE_DAYS).clip(min=0))
    return judges.revised(relevance, factor)
