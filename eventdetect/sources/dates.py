"""The times in feeds."""

import re
from datetime import datetime

from dateutil import parser

MAX_CHARACTERS = 100
# Hours ahead of UTC. Where a name has several meanings, this is the one of RFC 822, or the commonest in feeds.
_ZONES = {
    -10: "HST",
    -9: "AKST",
    -8: "PST AKDT",
    -7: "MST PDT",
    -6: "CST MDT",
    -5: "EST CDT COT PET",
    -4: "AST EDT CLT VET BOT",
    -3.5: "NST",
    -3: "ADT ART BRT CLST UYT",
    -2.5: "NDT",
    0: "UT WET",
    1: "BST CET MET MEZ WAT WEST",
    2: "CAT CEST EET MEST MESZ SAST",
    3: "EAT EEST IDT MSK TRT",
    3.5: "IRST",
    4: "GST",
    5: "PKT",
    5.5: "IST",
    5.75: "NPT",
    7: "ICT WIB",
    8: "AWST HKT MYT PHT SGT WITA",
    9: "JST KST WIT",
    9.5: "ACST",
    10: "AEST",
    10.5: "ACDT",
    11: "AEDT",
    12: "NZST",
    13: "NZDT",
}
_OFFSETS = {name: int(hours * 3600) for hours, names in _ZONES.items() for name in names.split()}
_WEEKDAY = re.compile(r"^\D*,")  # In any language.
# An offset says all. With a name beside it, dateutil fails, or reads GMT+8 as eight hours behind.
_NAME_BY_OFFSET = re.compile(r"\b(?![AP]M)[A-Z]{2,5} ?(?=[+-][\d:]+(?: \(.*)?$)|(?<=[+-]\d{4}) \(?[A-Z ]+\)?$")
_DAY_OR_MONTH_FIRST = re.compile(r"(?:0?[1-9]|1[0-2])[/.-](?:0?[1-9]|1[0-2])[/.-]")


def moment(text: str) -> datetime | None:
    """None also for a time in no known zone, which could be half a day out, and for a date such as 05/06/2024."""
    text = _NAME_BY_OFFSET.sub(" ", _WEEKDAY.sub("", text[:MAX_CHARACTERS].upper())).strip()
    try:
        parsed: datetime = parser.parse(text, default=datetime(1, 1, 1), tzinfos=_offset)  # noqa: DTZ001
        return parsed if parsed.utcoffset() is not None and not _DAY_OR_MONTH_FIRST.match(text) else None
    except (ValueError, ArithmeticError):
        return None


def _offset(name: str | None, seconds: int | None) -> int | None:
    return _OFFSETS.get(name or "") if seconds is None else seconds
