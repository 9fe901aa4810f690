"""The Events entry in Airflow's menu."""

from functools import cache
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from airflow.configuration import conf
from airflow.plugins_manager import AirflowPlugin

if TYPE_CHECKING:
    from starlette.types import ASGIApp, Receive, Scope, Send

PREFIX = "/eventdetect"


async def behind_log_in(scope: "Scope", receive: "Receive", send: "Send") -> None:
    """Plugins' routes are public. This check stands before the whole app, so that no route can miss it."""
    # Imported late: every task's process loads this file.
    from airflow.api_fastapi.core_api.security import bearer_scheme, get_user
    from fastapi import Request

    request = Request(scope)
    await get_user(request, None, await bearer_scheme(request))
    await _pages()(scope, receive, send)


@cache
def _pages() -> "ASGIApp":
    from eventdetect.pages import create_app
    from eventdetect_connections import workspace

    return create_app(workspace)


class EventsPage(AirflowPlugin):
    name = "eventdetect"
    fastapi_apps = [{"name": "Events", "app": behind_log_in, "url_prefix": PREFIX}]
    external_views = [
        {
            "name": "Events",
            "href": f"{urlsplit(conf.get('api', 'base_url', fallback='')).path.rstrip('/')}{PREFIX}/",
            "destination": "nav",
            "url_route": "eventdetect",
        }
    ]
