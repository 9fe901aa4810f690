"""Online event detection (Hu, Sun and Lim, "Event Detection with Common User Interests", WIDM 2008).

Start at `detector`. Time is counted in slot numbers and in hours since 1970.
"""

from pathlib import Path
from zlib import crc32

_NEWS = Path(__file__).parents[1]
_SHAPING = [*_NEWS.glob("online/*.*"), *_NEWS.glob("classifiers/*.*"), _NEWS.parent / "text.py"]

VERSION = crc32(b"".join(path.read_bytes() for path in sorted(_SHAPING)))
"""It changes with the detector's code and weights, and stored histories are then rebuilt."""
