"""Times, in the spellings that programs and people write."""

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from eventdetect.settings.files import DateOrder

TIME = pa.timestamp("s", "UTC")

# ISO 8601 and epoch numbers, which nearly every large file has. DuckDB's cast alone would take 01/02/23 for the year 1,
# and BST for Bangladesh. An epoch number's count of digits tells its unit, from seconds to nanoseconds.
_USUAL = r"""
SELECT CASE
    WHEN $utc AND text LIKE '____-__-__ __:__:__' THEN epoch_us(try_cast(text AS TIMESTAMP))
    WHEN text LIKE '____-__-%' AND text[-1] IN ('0', '1', '2', '3', '4', '5', '6', '7', '8', '9', 'Z')
        THEN epoch_us(try_cast(text AS TIMESTAMPTZ))
    WHEN regexp_full_match(text, '(\d{9,10}|\d{13}|\d{16}|\d{19})(\.\d+)?|\d\.\d{6,}[eE]\+?(09|9|12|15|18)')
        THEN floor(text::DOUBLE / 1000 ** floor((log10(text::DOUBLE + 1) - 8) / 3))::BIGINT * 1000000
END // 1000000
FROM texts
"""

_PARTS = (
    r"^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?(?P<day>\d{8}|\w+[-/. ]+\w+[-/., ]+\d+)"
    r"(?:(?:t|:|,? (?:at )?)?(?P<clock>\d{6}|\d\d?:\d\d(?::\d\d)?)(?:[.,]\d+)? ?(?P<half>[ap]m)?)?"
    r" ?(?P<zone>z|ut|utc|gmt|[ecmp][sd]t)?(?:(?P<sign>[-+])(?P<hours>\d\d??):?(?P<minutes>\d\d)?)?$"
)
_DAYS = ["%Y %m %d", "%Y%m%d"]
_NAMED_DAYS = [form.replace("%b", month) for month in ("%b", "%B") for form in ("%d %b %Y", "%b %d %Y")]
_NUMBERED_DAYS = {"day-first": ["%d %m %y", "%d %m %Y"], "month-first": ["%m %d %y", "%m %d %Y"], None: ["unknown"]}
# Zone names are those of RFC 822, which feeds use. Others, such as IST, mean several things.
# Eastern, Central, Mountain and Pacific time are 5, 6, 7 and 8 hours behind UTC, and one less in daylight time.
_OTHERS = r"""
WITH parts AS (
    SELECT *, regexp_replace(regexp_replace(day, '(\d)(?:st|nd|rd|th)', '\1'), '[-/., ]+', ' ', 'g') AS words FROM texts
), local AS (
    SELECT *, CASE
            WHEN regexp_matches(day, '^\d{4}') THEN try_strptime(words, $days)
            WHEN regexp_full_match(day, '\d\d?\.\d\d?\.(\d\d)?\d\d') THEN try_strptime(words, $dotted)
            WHEN regexp_full_match(words, '\d\d? \d\d? (\d\d)?\d\d') THEN try_strptime(words, $numbered)
            WHEN regexp_matches(day, '\d{4}$') THEN try_strptime(words, $named)
        END::DATE + CASE
            WHEN clock = '' THEN TIME '00:00'
            ELSE try_strptime(clock || half, ['%H:%M:%S', '%H:%M', '%I:%M:%S%p', '%I:%M%p', '%H%M%S'])::TIME
        END AS moment
    FROM parts
)
SELECT CASE
    WHEN zone = '' AND sign = '' THEN epoch(moment::TIMESTAMPTZ)
    WHEN sign <> '' AND hours::INT <= 14
        THEN epoch(moment) - (sign || '1')::INT * (3600 * hours::INT + 60 * ('0' || minutes)::INT)
    WHEN sign = '' AND zone IN ('z', 'ut', 'utc', 'gmt') THEN epoch(moment)
    WHEN sign = '' THEN epoch(moment) + 3600 * (4 + position(zone[1] IN 'ecmp') - (zone[2] = 'd')::INT)
END::BIGINT
FROM local
"""
NUMBERED = r"^(?P<first>\d\d?)[-/ ](?P<second>\d\d?)[-/ ](?P<year>\d{4}|\d\d)\b"


def parse(duck: duckdb.DuckDBPyConnection, texts: pa.Array, timezone: str, order: DateOrder | None) -> pa.Array:
    """Times in whole seconds, and null for what is not one. `duck` is connected in `timezone`."""
    duck.register("texts", pa.table({"text": texts}))
    seconds = duck.sql(_USUAL, params={"utc": timezone == "UTC"}).to_arrow_table()[0].combine_chunks()
    if seconds.null_count > texts.null_count:
        others = pc.and_(seconds.is_null(), texts.is_valid())
        distinct = texts.filter(others).dictionary_encode()
        parts = pc.extract_regex(pc.utf8_lower(distinct.dictionary), _PARTS)
        duck.register("texts", pa.table(parts.flatten(), names=[field.name for field in parts.type]))
        forms = {"days": _DAYS, "named": _NAMED_DAYS, "numbered": _NUMBERED_DAYS[order]}
        parsed = duck.sql(_OTHERS, params=forms | {"dotted": _NUMBERED_DAYS[order or "day-first"]}).to_arrow_table()
        seconds = pc.replace_with_mask(seconds, others, parsed[0].combine_chunks().take(distinct.indices))
    return seconds.cast(TIME)


def evident_order(texts: pa.Array) -> DateOrder | None:
    """The order of day and month, if these dates can be read in only one."""
    first, second, year = (part.cast(pa.int32()) for part in pc.extract_regex(texts, NUMBERED).drop_null().flatten())
    day_first, month_first = (pc.any(pc.greater(part, 12)).as_py() for part in (first, second))
    if month_first and not day_first:
        return "month-first"
    # 24/01/13 may as well begin with its year.
    return "day-first" if day_first and not month_first and pc.min(year).as_py() > 99 else None
