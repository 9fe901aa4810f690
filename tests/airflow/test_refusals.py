"""Which logs the inbox's schedule leaves alone."""

import os
from dataclasses import replace

import msgspec
import pytest

from eventdetect.clicks.import_clicks import import_clicks, inbox
from eventdetect.errors import EventDetectError
from eventdetect.settings.files import ReadOptions
from plugins import eventdetect_refusals as refusals


@pytest.mark.parametrize("text", ["user,query,time\nu1,lamp,no time\n", "who,what,moment\n1,2,3\n"])
def test_a_bad_log_rests_until_it_or_its_settings_change_or_a_day_has_passed(stream, text):
    log = [inbox(stream) / "bad.csv"]
    log[0].parent.mkdir(parents=True)
    log[0].write_text(text)

    with pytest.raises(EventDetectError), refusals.noted(stream, log):
        raise EventDetectError("the database failed")
    assert not refusals.is_recent(stream, log)

    with pytest.raises(EventDetectError), refusals.noted(stream, log):
        import_clicks(stream, log)
    assert refusals.is_recent(stream, log)

    mended = msgspec.structs.replace(stream.settings, inbox=ReadOptions(encoding="cp1252"))
    assert not refusals.is_recent(replace(stream, settings=mended), log)
    written = log[0].stat().st_mtime_ns
    os.utime(log[0], (0, 0))
    assert not refusals.is_recent(stream, log)
    os.utime(log[0], ns=(written, written))
    [note] = (stream.home / ".refused").iterdir()
    os.utime(note, (0, 0))
    assert not refusals.is_recent(stream, log)
