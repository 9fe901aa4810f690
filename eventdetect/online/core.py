"""A profile's coherent core: how likely each document is to tell the story that made people search."""

import numpy as np

from eventdetect.online.arrays import Floats, Groups, ratio
from eventdetect.online.profiles import Profiles, row_numbers


def features(profiles: Profiles) -> dict[str, Floats]:
    """For each row."""
    rows, words, index = profiles.rows, profiles.words, profiles.index
    is_own = profiles.is_own[profiles.cell_of_word]
    query_length = np.array([len(query.terms) for query in profiles.queries])[rows.of]
    is_contest = np.array([query.is_contest for query in profiles.queries])[rows.of]

    follows_own = is_own & np.roll(is_own, 1) & (words.of == np.roll(words.of, 1))
    phrase = np.where(query_length > 1, ratio(words.sum(follows_own), query_length - 1).clip(max=1), 1.0)
    in_title = ratio(words.sum(is_own & profiles.in_title), query_length).clip(max=1)
    phrase, in_title = np.maximum(phrase, profiles.is_hit | is_contest), np.maximum(in_title, profiles.is_hit)
    lower_case = words.mean(index.lower_case[index.words[profiles.places]], is_own.astype(float))

    # Days between publication and the query's first sighting: the cause of a trend is published around its start.
    lead = (profiles.ages - profiles.trending_hours[rows.of]) / 24
    prior = np.exp(-np.abs(lead - 0.25).clip(max=3)) * (0.3 + phrase) * (0.5 + in_title)
    support = ratio(profiles.cosines @ prior, rows.sum(prior)[rows.of] - prior)
    central = prior * (support + 0.01) ** 2
    central_support = ratio(profiles.cosines @ central, rows.sum(central)[rows.of] - central)
    nearest = Groups(row_numbers(profiles.cosines), len(prior)).max(profiles.cosines.data)
    burst = np.log((profiles.fresh + 0.5) / (profiles.usual + 0.5))
    return {
        "support": np.sqrt(support),
        "central_support": np.sqrt(central_support),
        "relative_support": ratio(support, rows.max(support)[rows.of]),
        "relative_central": ratio(central_support, rows.max(central_support)[rows.of]),
        "nearest": np.sqrt(nearest),
        "phrase": phrase,
        "in_title": in_title,
        "lower_case": lower_case,
        "odd_case": np.abs(lower_case - rows.mean(lower_case, central)[rows.of]),
        "own_share": profiles.vectors.power(2) @ profiles.is_own.astype(float),
        "before_trend": lead.clip(min=0),
        "after_trend": (-lead).clip(0, 2),
        "before_center": (profiles.ages - rows.mean(profiles.ages, central)[rows.of]).clip(min=0) / 24,
        "age": profiles.ages / 24,
        "burst": burst[rows.of],
        "usual": np.log1p(profiles.usual)[rows.of],
        "size": np.log(rows.sizes[rows.of]),
        "length": np.log1p(words.sizes),
        "one_word": (query_length == 1) * 1.0,
        "contest": is_contest * 1.0,
    }
