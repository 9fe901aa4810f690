"""Templates. Everything is escaped, and only http(s) addresses become links."""

import re
from datetime import UTC, datetime
from functools import cache
from typing import Any
from urllib.parse import urlencode
from zoneinfo import ZoneInfo

import jinja2
from markupsafe import Markup, escape

from eventdetect import wording
from eventdetect.formats import plain
from eventdetect.pages.choices import Choices
from eventdetect.settings.beats import SECTIONS
from eventdetect.workspace import Stream

# Pages need no script, so none may run, whatever slips into one.
POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; form-action 'self'; base-uri 'none'"


def render(template: str, stream: Stream, chosen: Choices, **context: Any) -> str:
    zone, now = ZoneInfo(stream.settings.timezone), datetime.now(UTC)

    def link(page: str, /, **parameters: object) -> str:
        """Every page is in one folder, so a relative address holds under any prefix or proxy."""
        given = {name: value for name, value in ({"stream": stream.name} | parameters).items() if value}
        return f"./{page}?{urlencode(given)}"

    def again(page: str, /, **changes: object) -> str:
        """A page with the present choices but for some. A changed list starts at its first page."""
        return link(page, **chosen.parameters() | {"page": None} | changes)

    def local(moment: datetime) -> datetime:
        return moment.astimezone(zone)

    shared = {
        "stream": stream.name,
        "timezone": zone.key,
        "chosen": chosen,
        "narrowing": {"section": chosen.section, "without": chosen.without, "beat": chosen.beat},
        "beats": list(stream.settings.beats),
        "link": link,
        "again": again,
        "ago": lambda moment: wording.ago(moment, now, zone.key),
        "slot": lambda end: wording.slot(end, zone.key),
        "in_airflow": stream.in_airflow,
        "local": local,
        "served": True,
        "framed": False,
    }
    return _environment().get_template(template).render(shared | context)


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        auto_reload=False,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: plain(value) if type(value) is str else value,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {"count": wording.count, "days": wording.days, "policy": POLICY, "all_sections": SECTIONS}
    environment.filters |= {
        "number": _number,
        "searches": wording.searches,
        "duration": lambda span: wording.duration(span.total_seconds()),
        "commands": _commands,
        "moment": lambda at: f"{at.day} {at:%b %Y, %H:%M}",
    }
    environment.tests["web_address"] = lambda url: bool(re.match(r"(?i)https?://", url or ""))
    return environment


def _number(value: float | None, digits: int = 0) -> str:
    return "" if value is None else f"{value:,.{digits}f}"


def _commands(message: str) -> Markup:
    """Messages put commands in backquotes."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(plain(message)))))
