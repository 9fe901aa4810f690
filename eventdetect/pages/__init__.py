"""Pages rendered on the server, with no script and no outside asset: in Airflow, from `serve`, or as one file."""

from eventdetect.pages.app import create_app
from eventdetect.pages.daily import brief

__all__ = ["brief", "create_app"]
