"""Writing a first settings file."""

import json
import os
from functools import partial
from importlib import resources
from pathlib import Path

from eventdetect import settings, sources
from eventdetect.errors import EventDetectError


def init(home: Path, stream_name: str) -> Path:
    settings.Settings().stream(stream_name)  # Refuses a name that is not safe.
    tables = (", ".join(f"{key} = {json.dumps(value)}" for key, value in table.items()) for table in sources.DEFAULTS)
    template = resources.files(settings).joinpath("template.toml").read_text(encoding="utf-8")
    text = template.replace("streams.NAME", f"streams.{stream_name}").replace("inbox/NAME", f"inbox/{stream_name}")
    path = home / settings.FILE_NAME
    try:
        # Only for its owner: a webhook's address is a secret.
        with open(path, "x", encoding="utf-8", opener=partial(os.open, mode=0o600)) as file:
            file.write(text.replace("# DEFAULTS", "\n    ".join(f"{{ {table} }}," for table in tables)))
    except FileExistsError:
        raise EventDetectError(f"{path} already exists, and was left as it is") from None
    return path
