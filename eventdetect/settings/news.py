"""Settings of the online detector, named as in Hu, Sun and Lim."""

from typing import Annotated, Any

from msgspec import Meta

from eventdetect.settings.section import Count, Positive, Section, Share

Days = Annotated[int, Meta(ge=1, le=3650)]


class NewsSettings(Section, frozen=True):
    preset: str = "default"
    learned: bool = True
    judges: str | None = None  # A file that `calibrate --fit` wrote, relative to the home folder.
    profile_size: Count = 50
    lookback_days: Days = 14
    min_documents: Count = 2
    h_min: Share = 0.005
    t_max_hours: Positive = 72.0
    burst_min: Annotated[float, Meta(ge=0)] = 1.5
    confidence_min: Share = 0.5
    s_min: Positive = 0.5
    v_min: Share = 0.01
    window_days: Days = 10
    archive_days: Days = 10
    max_days: Days = 30


_PAPER = {"learned": False, "lookback_days": 90, "min_documents": 1, "v_min": 0.5, "max_days": 3650}

PRESETS: dict[str, dict[str, Any]] = {
    "default": {},
    "paper-news": _PAPER | {"h_min": 0.35, "t_max_hours": 48, "s_min": 0.40},
    "paper-blogs": _PAPER | {"h_min": 0.25, "t_max_hours": 60, "s_min": 0.35},
}
