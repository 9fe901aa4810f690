"""Settings of ECO, named as in Angajala and Madria."""

from typing import Any

from eventdetect.settings.section import Section, Share


class ClickSettings(Section, frozen=True):
    preset: str = "default"
    alpha: Share = 0.45


PRESETS: dict[str, dict[str, Any]] = {"default": {}, "paper": {}}
