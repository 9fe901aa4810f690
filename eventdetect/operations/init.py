"""Writing a first settings file."""

import os
from functools import partial
from importlib import resources
from pathlib import Path

from eventdetect import settings
from eventdetect.errors import EventDetectError


def init(home: Path, stream_name: str) -> Path:
    settings.Settings().stream(stream_name)  # Refuses a name that is not safe.
    template = resources.files(settings).joinpath("template.toml").read_text(encoding="utf-8")
    text = template.replace("streams.NAME", f"streams.{stream_name}").replace("inbox/NAME", f"inbox/{stream_name}")
    if stream_name != "default":  # It may be meant for imported data, so it collects nothing until it is told to.
        text = text.replace('{ type = "defaults" },', '# { type = "defaults" },')
    path = home / settings.FILE_NAME
    try:
        # Only for its owner: a webhook's address is a secret.
        with open(path, "x", encoding="utf-8", opener=partial(os.open, mode=0o600)) as file:
            file.write(text)
    except FileExistsError:
        raise EventDetectError(f"{path} already exists, and was left as it is") from None
    return path
