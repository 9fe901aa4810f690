"""Online event detection (Hu, Sun and Lim, "Event Detection with Common User Interests", WIDM 2008).

Start at `detector`. Time is counted in slot numbers and in hours since 1970.
"""

VERSION = 3
"""Raise it with any change that alters events or checkpoints: stored histories are then rebuilt."""
