"""The errors that users are meant to see."""


class EventDetectError(Exception):
    """Something the user can put right. The message is one line that names the cause."""


class Mistake(EventDetectError):
    """What was asked for, or written in the settings, is wrong. Trying again cannot help."""
