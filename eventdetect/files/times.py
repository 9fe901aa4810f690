"""Times, in the spellings that programs and people write.

The first text shows a format, and DuckDB reads all that have it. The first that is left shows the next.
"""

import re

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from eventdetect.errors import EventDetectError
from eventdetect.settings.files import DateOrder, ReadOptions

TIME = pa.timestamp("s", "UTC")
NUMBERED = r"^(?P<first>\d\d?)[-/ ](?P<second>\d\d?)[-/ ](?P<year>\d{4}|\d\d)\b"
_MOST_FORMATS = 100  # In one batch. Each costs a pass over the texts that are still unread.

# DuckDB's cast alone would take 01/02/23 for the year 1, and BST for Bangladesh.
_ISO = r"^\d{4}-\d\d-\d\d(?:[ T][\d:.]+(?:Z|[-+][\d:]+)?)?$"
_IN_UTC = "current_setting('TimeZone') = 'UTC'"  # Then no zone need be looked up, which halves the time.
_READ_ISO = f"""CASE
    WHEN {_IN_UTC} AND text LIKE '____-__-__ __:__:__' THEN epoch_us(try_cast(text AS TIMESTAMP))
    WHEN text LIKE '____-__-%' AND text[-1] IN ('0', '1', '2', '3', '4', '5', '6', '7', '8', '9', 'Z')
        THEN epoch_us(try_cast(text AS TIMESTAMPTZ))
END"""
# An epoch number's count of digits tells its unit, from seconds to nanoseconds. Ten digits that begin with 20 are not
# one before 2033, but Google Analytics' day and hour.
_EPOCH = r"^(?:(?:\d{9}|1\d{9}|\d{13}|\d{16}|\d{19})(?:\.\d+)?|\d\.\d{6,}[eE]\+?(?:09|9|12|15|18))$"
_READ_EPOCH = f"""CASE WHEN regexp_matches(text, '{_EPOCH}')
    THEN floor(text::DOUBLE / 1000 ** floor((log10(text::DOUBLE + 1) - 8) / 3))::BIGINT * 1000000
END"""
_WRITTEN = re.compile(
    r"""
    ( (?P<weekday> (mon|tue|wed|thu|fri|sat|sun)[a-z]* ) ,?[ ] )?
    ( (?P<compact> \d{8} )
    | (?P<first> \d+|[a-z]+ ) (st|nd|rd|th)? [-/. ]+ (?P<second> \d+|[a-z]+ ) (st|nd|rd|th)? [-/., ]+ (?P<third> \d+ ) )
    ( (t|:|,?[ ](at[ ])?)? (?P<clock> \d{6} | (?<=\d{8})\d\d | \d\d?:\d\d(:\d\d)? )
      ([.,](?P<fraction> \d+ ))? [ ]? (?P<half> [ap]m )? )?
    [ ]? (?P<zone> z|utc?|gmt|[ecmp][sd]t )? ( (?P<sign> [-+] ) (?P<hours> 0?\d|1[0-4] ) :? (?P<minutes> \d\d )? )?
    """,
    re.ASCII | re.IGNORECASE | re.VERBOSE,
)
# The zone names of RFC 822, which feeds use, in hours from UTC. Others, such as IST, mean several things.
_ZONES = {"est": -5, "edt": -4, "cst": -6, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7}


def parse(duck: duckdb.DuckDBPyConnection, texts: pa.Array, options: ReadOptions, order: DateOrder | None) -> pa.Array:
    """Times in whole seconds, and null for what is not one. `duck` is connected in the options' time zone."""
    if options.time_format:
        return _in_format(duck, texts, options.time_format).cast(TIME)
    seconds, is_read = np.zeros(len(texts), np.int64), np.zeros(len(texts), bool)
    unread = np.flatnonzero(texts.is_valid())  # Their places.
    tried: set[str | None] = {None}
    while len(unread) and len(tried) <= _MOST_FORMATS:
        rest = texts if len(unread) == len(texts) else texts.take(unread)
        readings = enumerate(_reading_of(text.as_py(), order) for text in rest)
        first, reading = next(((place, reading) for place, reading in readings if reading not in tried), (0, None))
        if not reading:
            break
        tried.add(reading)
        unread, found = unread[first:], _seconds(duck, rest[first:], reading)
        seconds[unread], is_read[unread] = found.fill_null(0), found.is_valid()
        unread = unread[~is_read[unread]]
    return pa.array(seconds, TIME, mask=~is_read)


def _seconds(duck: duckdb.DuckDBPyConnection, texts: pa.Array, reading: str) -> pa.Array:
    duck.register("texts", pa.table({"text": texts}))
    return duck.sql(f"SELECT ({reading}) // 1000000 FROM texts").to_arrow_table()[0].combine_chunks()


def _in_format(duck: duckdb.DuckDBPyConnection, texts: pa.Array, time_format: str) -> pa.Array:
    if "%z" in time_format:  # Python's strptime takes Z for an offset, and DuckDB's does not.
        texts = pc.replace_substring_regex(texts, "Z$", "+00")
    try:
        return _seconds(duck, texts, _strptime(time_format, offset=0 if "%z" in time_format else None))
    except duckdb.InvalidInputException:
        raise EventDetectError(f"--time-format {time_format!r} has a code that strptime does not know") from None


def _strptime(time_format: str, offset: int | None, condition: str = "true") -> str:
    """SQL for the microseconds of `text`, which is `offset` seconds ahead of UTC, or else in the connection's zone."""
    moment = f"try_strptime(text, {duckdb.ConstantExpression(time_format)})"
    in_zone = f"if({_IN_UTC}, epoch_us({moment}), epoch_us({moment}::TIMESTAMP::TIMESTAMPTZ))"
    microseconds = in_zone if offset is None else f"epoch_us({moment}) - {offset}::BIGINT * 1000000"
    # %Y takes 24 for the year 24, and strptime takes the word "epoch" for a time.
    is_sound = f"epoch_us({moment}) > epoch_us(DATE '1000-01-01') AND text <> 'epoch'"
    return f"CASE WHEN {condition} AND {is_sound} THEN {microseconds} END"


def _reading_of(text: str, order: DateOrder | None) -> str | None:
    """SQL that reads the times that are written as this one is."""
    if re.match(_ISO, text):
        return _READ_ISO
    if re.match(_EPOCH, text):
        return _READ_EPOCH
    parts = _WRITTEN.fullmatch(text)
    if not parts or not (codes := _day_codes(parts, order)):
        return None
    codes |= {"weekday": "%a" if len(parts["weekday"] or "") == 3 else "%A", "half": "%p", "fraction": "%n"}
    if clock := parts["clock"]:
        fields = ["%I" if parts["half"] else "%H", "%M", "%S"]
        codes["clock"] = (
            ":".join(fields[: clock.count(":") + 1]) if ":" in clock else "".join(fields[: len(clock) // 2])
        )
    time_format = text
    for name in sorted(filter(parts.group, codes), key=parts.start, reverse=True):
        time_format = time_format[: parts.start(name)] + codes[name] + time_format[parts.end(name) :]
    # With no separators, strptime would also read fewer digits, wrongly.
    return _strptime(time_format, _offset(parts), f"strlen(text) = {len(text)}" if parts["compact"] else "true")


def _day_codes(parts: re.Match[str], order: DateOrder | None) -> dict[str, str] | None:
    if parts["compact"]:
        return {"compact": "%Y%m%d"}
    first, second, third = parts["first"], parts["second"], parts["third"]
    year = "%Y" if len(third) == 4 else "%y"
    is_dotted = parts.string[parts.end("first")] == "."
    if first.isdigit() and len(first) == 4:
        codes = ["%Y", _month_code(second), "%d"]
    elif first.isalpha():
        codes = [_month_code(first), "%d", year]
    elif second.isalpha() or order == "day-first" or (is_dotted and not order):
        codes = ["%d", _month_code(second), year]
    elif order == "month-first":
        codes = ["%m", "%d", year]
    else:
        return None
    return dict(zip(("first", "second", "third"), codes, strict=True))


def _month_code(month: str) -> str:
    return "%m" if month.isdigit() else "%b" if len(month) == 3 else "%B"


def _offset(parts: re.Match[str]) -> int | None:
    """Seconds ahead of UTC, if the text says."""
    if parts["sign"]:
        return int(parts["sign"] + "1") * (3600 * int(parts["hours"]) + 60 * int(parts["minutes"] or 0))
    return 3600 * _ZONES.get(parts["zone"].lower(), 0) if parts["zone"] else None


def evident_order(texts: pa.Array) -> DateOrder | None:
    """The order of day and month, if these dates can be read in only one."""
    days = pc.unique(pc.utf8_slice_codeunits(texts, 0, len("01/02/2024 ")))
    first, second, year = (part.cast(pa.int32()) for part in pc.extract_regex(days, NUMBERED).drop_null().flatten())
    day_first, month_first = (pc.any(pc.greater(part, 12)).as_py() for part in (first, second))
    if month_first and not day_first:
        return "month-first"
    # 24/01/13 may as well begin with its year.
    return "day-first" if day_first and not month_first and pc.min(year).as_py() > 99 else None
