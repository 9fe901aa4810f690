"""Templates. Everything is escaped, and only http(s) addresses become links."""

import re
from datetime import datetime
from functools import cache
from typing import Any
from urllib.parse import urlencode
from zoneinfo import ZoneInfo

import jinja2
from markupsafe import Markup, escape

from eventdetect import wording
from eventdetect.formats import plain
from eventdetect.workspace import Stream

# Pages need no script, so none may run, whatever slips into one.
POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; form-action 'self'; base-uri 'none'"


def render(template: str, stream: Stream, **context: Any) -> str:
    zone = ZoneInfo(stream.settings.timezone)

    def link(page: str, /, **parameters: object) -> str:
        """Every page is in one folder, so a relative address holds under any prefix or proxy."""
        given = {name: value for name, value in ({"stream": stream.name} | parameters).items() if value}
        return f"./{page}?{urlencode(given)}"

    def local(moment: datetime) -> datetime:
        return moment.astimezone(zone)

    shared = {
        "stream": stream.name,
        "timezone": zone.key,
        "link": link,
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
    environment.globals |= {"count": wording.count, "days": wording.days, "policy": POLICY}
    environment.filters |= {
        "number": _number,
        "commands": _commands,
        "moment": lambda at: f"{at.day} {at:%b %Y, %H:%M}",
    }
    environment.tests["web_address"] = lambda url: bool(re.match(r"(?i)https?://", url))
    return environment


def _number(value: float | None, digits: int = 0) -> str:
    return "" if value is None else f"{value:,.{digits}f}"


def _commands(message: str) -> Markup:
    """Messages put commands in backquotes."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(plain(message)))))
