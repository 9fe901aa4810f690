"""The loop over months. Each reads a window of its own; joining what they found depends on nothing else."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import pairwise
from pathlib import Path

from msgspec.structs import replace

from eventdetect.clicks.eco import pipeline
from eventdetect.clicks.eco.bursts import PAUSE_DAYS
from eventdetect.clicks.eco.events import ClickEvent, Finding, Reading
from eventdetect.clicks.eco.log import Month, read_month
from eventdetect.clicks.eco.window import Window
from eventdetect.ids import event_id
from eventdetect.progress import Progress, silent
from eventdetect.settings.stream import StreamSettings

THREADS = 2

Files = Mapping[date, Sequence[Path]]
"""The cleaned Parquet files of each month, by its first day."""


@dataclass(frozen=True)
class Joined:
    """An event, as the latest month to change it saw it."""

    ids: tuple[str, ...]  # Its own, then those of the events that it absorbed.
    finding: Finding
    month: date


def detect(
    files: Files, settings: StreamSettings, stream: str = "default", progress: Progress = silent
) -> list[ClickEvent]:
    """All the events of a log."""
    return events(join({month: found.reading for month, found in read(files, files, settings, progress)}, stream))


def read(
    files: Files, months: Collection[date], settings: StreamSettings, progress: Progress = silent
) -> Iterator[tuple[date, pipeline.Result]]:
    """What some months show. A month's files are read once, however many windows hold them."""
    windows = [settings.clicks.window(month, files) for month in sorted(months)]
    held: dict[date, Future[Month]] = {}
    found = []
    pool = ThreadPoolExecutor(THREADS)
    try:
        # Tasks start in this order, so one thread reads ahead while the other detects, and few months are in memory.
        for window, following in pairwise([*windows, []]):
            wanted = dict.fromkeys(window + following)
            held = {m: held.get(m) or pool.submit(read_month, m, files[m], settings) for m in wanted}
            found.append(pool.submit(_findings, [held[m] for m in window], settings))
        held.clear()
        for done, (window, findings) in enumerate(zip(windows, found, strict=True)):
            progress(f"Finding the events of {window[-1]:%Y-%m}", done, len(windows))
            yield window[-1], findings.result()
    finally:
        pool.shutdown(cancel_futures=True)


def _findings(months: list[Future[Month]], settings: StreamSettings) -> pipeline.Result:
    return pipeline.read(Window([month.result() for month in months]), settings)


def join(found: Mapping[date, Reading], stream: str) -> list[Joined]:
    """Go through the months in order. A finding is a new event, one that is known, or the continuation of one."""
    joined: dict[str, Joined] = {}
    months = sorted(month for month in found if found[month].findings or not found[month].summary.is_stray)
    for month in months:
        summary = found[month].summary
        # The last month whose window began earlier than this one's.
        longer = max((m for m in months if m < month and found[m].summary.first_day < summary.first_day), default=None)
        by_phrase = defaultdict[str, list[str]](list)
        for name, old in joined.items():
            for phrase in old.finding.phrases:
                by_phrase[phrase].append(name)
        for finding in found[month].findings:
            if finding.opening and longer and finding.raised[0] <= found[longer].summary.last_day:
                continue  # That window held the days before it too, and is the better judge.
            near = {name for phrase in finding.phrases for name in by_phrase[phrase] if name in joined}
            known = [old for name in near if (old := joined[name]).month < month and _same(old.finding, finding)]
            known.sort(key=lambda old: (old.finding.event.first_day, old.ids))
            if not known:
                name = event_id(stream, finding.event.first_day.isoformat(), finding.event.label)
                if name in joined and not _same(joined[name].finding, finding):  # Its id went to a part split off.
                    name = event_id(name, month.isoformat())
                joined.setdefault(name, Joined((name,), finding, month))
            elif any(old.finding.event.provisional or finding.event.month > old.month for old in known):
                ids = tuple(name for old in known for name in joined.pop(old.ids[0]).ids)
                joined[ids[0]] = Joined(ids, finding, month)
        for name, old in list(joined.items()):
            if found[old.month].summary.last_day < summary.last_day and not summary.is_stray:
                joined[name] = _closed(old)
                if old.finding.early:
                    del joined[name]
    return list(joined.values())


def events(joined: Sequence[Joined]) -> list[ClickEvent]:
    return [replace(one.finding.event, id=one.ids[0]) for one in joined]


def successors(before: Sequence[Joined], after: Sequence[Joined]) -> dict[str, str]:
    """For each id that no longer names an event, the event that stands for it now, if any does."""
    standing = {new.ids[0] for new in after}
    found = {absorbed: new.ids[0] for new in after for absorbed in new.ids if absorbed not in standing}
    for old in before:
        if old.ids[0] not in standing and (heirs := [new for new in after if _same(old.finding, new.finding)]):
            found.setdefault(old.ids[0], max(heirs, key=lambda new: new.finding.event.users).ids[0])
    return found


def _same(old: Finding, new: Finding) -> bool:
    """Whether their days meet, and most of their users' phrases agree."""
    if new.raised[0] > old.raised[1] + timedelta(days=PAUSE_DAYS + 1) or new.raised[1] < old.raised[0]:
        return False
    shared = sum(min(share, new.phrases.get(key, 0)) for key, share in old.phrases.items())
    return old.event.label == new.event.label or shared > min(sum(old.phrases.values()), sum(new.phrases.values())) / 2


def _closed(old: Joined) -> Joined:
    """A later month has been read, and did not continue it."""
    event = old.finding.event
    if not event.provisional:
        return old
    closed = replace(event, provisional=False, period=event.period.replace("after", "in"))
    return Joined(old.ids, replace(old.finding, event=closed), old.month)
