"""The one error that users are meant to see."""


class EventDetectError(Exception):
    """Something the user can put right. The message is one line that names the cause."""
