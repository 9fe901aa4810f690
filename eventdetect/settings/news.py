"""Settings of the online detector, named as in Hu, Sun and Lim."""

from typing import Any

from eventdetect.settings.section import Count, Positive, Section, Share


class NewsSettings(Section, frozen=True):
    preset: str = "default"
    profile_size: Count = 50
    h_min: Share = 0.0
    t_max_hours: Positive = 48.0
    s_min: Positive = 0.5
    v_min: Share = 0.1
    archive_days: Count = 10


_PAPER = {"v_min": 0.5}

PRESETS: dict[str, dict[str, Any]] = {
    "default": {},
    "paper-news": _PAPER | {"h_min": 0.35, "t_max_hours": 48, "s_min": 0.40},
    "paper-blogs": _PAPER | {"h_min": 0.25, "t_max_hours": 60, "s_min": 0.35},
}
