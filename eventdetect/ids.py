"""Event ids: a hash of what founded the event, so the same inputs always give the same ids."""

from hashlib import blake2b


def event_id(*founding: str) -> str:
    """Sixteen characters. The first is a letter, or a spreadsheet would read some ids as numbers."""
    return "e" + blake2b("\0".join(founding).encode(), digest_size=8).hexdigest()[:15]
