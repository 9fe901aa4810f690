"""Topics, measured against those that are usual in the stream.

All texts in a language that the model never saw have much the same topic. What is left of it tells them apart.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from eventdetect.arrays import ratio
from eventdetect.news.online.events import Event

Directions = NDArray[np.float32]

IMAGINED_EVENTS = 3  # These have no topic. Without them, a young stream's only story would be what is usual.


def usual(recent: Sequence[Event]) -> Directions:
    """Each event counts once, however big it is."""
    total = (_stacked([event.topic for event in recent]) / _sightings(recent)).sum(axis=0)
    mean: Directions = total / (len(recent) + IMAGINED_EVENTS)
    return mean


def of_events(events: Sequence[Event], usual: Directions) -> Directions:
    unusual: Directions = _stacked([event.topic for event in events]) - _sightings(events) * usual
    return unusual


def likeness(topics: Sequence[bytes], events: Sequence[Event], usual: Directions) -> list[float]:
    """The cosine between each topic and the event in the same place."""
    if not topics:
        return []
    ours, theirs = _stacked(topics) - usual, of_events(events, usual)
    lengths = np.sqrt(np.square(ours).sum(axis=1) * np.square(theirs).sum(axis=1))
    cosines: list[float] = ratio((ours * theirs).sum(axis=1), lengths).tolist()
    return cosines


def _stacked(topics: Sequence[bytes]) -> Directions:
    return np.frombuffer(b"".join(topics), np.float32).reshape(len(topics), -1)


def _sightings(events: Sequence[Event]) -> Directions:
    return np.array([event.sightings for event in events], np.float32)[:, None]
