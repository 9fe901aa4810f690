"""Which streams a scheduler's run works on."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime

from eventdetect.clicks import monthly
from eventdetect.collection import work
from eventdetect.collection.asking import clock_from
from eventdetect.errors import Mistake
from eventdetect.operations.reach import Reach
from eventdetect.settings.checks import SettingError
from eventdetect.slots import SLOT
from eventdetect.sources import LiveSource
from eventdetect.sources.credentials import Credentials
from eventdetect.workspace import Stream, Workspace

log = logging.getLogger(__name__)


def choose(workspace: Workspace, named: Sequence[str], check: Callable[[Stream], object]) -> list[str]:
    """The named streams, or else those in the settings that pass `check`, which raises `Mistake` for any other.

    A stream that was named, or whose settings are wrong, is kept so that its own task fails and the others go on.
    """
    names = list(dict.fromkeys(named or workspace.settings.names()))
    refusals = {}
    for name in names:
        try:
            check(workspace.existing_stream(name))
        except Mistake as mistake:
            refusals[name] = mistake
    if named and len(refusals) == len(names):
        raise Mistake(f"Streams: {'; '.join(map(str, refusals.values()))}")
    for name, refusal in refusals.items():
        if not named and not isinstance(refusal, SettingError):
            log.info("Passed over: %s.", refusal)
            names.remove(name)
    return names


def readable(workspace: Workspace) -> Workspace:
    """The workspace, with the last good settings if its file cannot be read at all."""
    try:
        workspace.remember_settings()
    except SettingError:
        return workspace.with_last_good_settings() or workspace
    return workspace


@contextmanager
def through_mistakes(workspace: Workspace, name: str) -> Iterator[Stream]:
    """A stream to poll. If its settings are wrong, it has the last good ones, and the mistake is raised afterwards."""
    try:
        stream = workspace.existing_stream(name)
    except SettingError as mistake:
        earlier = workspace.with_last_good_settings()
        if not earlier or name not in earlier.settings.names():
            raise
        yield earlier.stream(name)
        raise Mistake(f"{mistake} (stream {name} was polled with the last settings that were right)") from None
    yield stream


def check_new_clicks(stream: Stream) -> None:
    from eventdetect.clicks import import_clicks  # Slow to import.

    if not import_clicks.ready_files(stream) and not monthly.stale_months(stream):
        raise Mistake(f"stream {stream.name} has no new file in {import_clicks.inbox(stream)}")


def check_live(stream: Stream) -> None:
    if not work.sources_of(stream, LiveSource):
        raise Mistake(f"stream {stream.name} has no live source in the settings")


def check_slot(stream: Stream, slot: datetime, credentials: Credentials) -> None:
    reach = Reach.of(stream, clock_from(None), credentials)
    if not reach.within(slot, slot):
        hours = f"{slot - SLOT:%Y-%m-%d %H:%M} to {slot:%H:%M} UTC"
        raise Mistake(f"stream {stream.name} can have no input for {hours}: {reach}")
