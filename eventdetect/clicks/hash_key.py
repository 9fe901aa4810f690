"""The secret under which user ids are hashed. The home folder holds it, and the database its fingerprint."""

import secrets
from hashlib import blake2b
from pathlib import Path

import sqlalchemy as sa

from eventdetect.errors import EventDetectError
from eventdetect.files import disk
from eventdetect.store.tables.records import facts
from eventdetect.workspace import Stream

FILE_NAME = "hash.key"
FACT = "hash key"


def hash_key(stream: Stream) -> bytes:
    """Made on first use. Any other key would count the same people and clicks twice, and is refused."""
    path = stream.home / FILE_NAME
    with stream.database.write(lock=FACT) as connection:
        known = _fingerprint_of(connection)
        if not known and not path.exists():
            with disk.private_file(path.with_suffix(".new"), "wb") as file:
                file.write(f"{secrets.token_hex(32)}\n".encode())
            disk.rename(path.with_suffix(".new"), path)
        if cause := problem(connection, stream.home):
            raise EventDetectError(cause)
        secret = path.read_bytes().strip()
        if len(secret) < 32:
            raise EventDetectError(f"{path} is too short for a hash key: delete it, and a new one is made")
        if not known:
            connection.execute(facts.insert().values(name=FACT, value=_fingerprint(secret)))
    return _key(secret)


def problem(connection: sa.Connection, home: Path) -> str | None:
    """Why the home's key will not do for this database, if clicks have been hashed."""
    path, known = home / FILE_NAME, _fingerprint_of(connection)
    if not known:
        return None
    secret = path.read_bytes().strip() if path.exists() else b""
    if known == _fingerprint(secret):
        return None
    return (
        f"{path} is {'not the key' if secret else 'missing: it is the key'} that this database's clicks were "
        "hashed with; restore it, or share one EVENTDETECT_HOME among all machines"
    )


def _key(secret: bytes) -> bytes:
    return blake2b(secret, digest_size=32).digest()


def _fingerprint(secret: bytes) -> str:
    return blake2b(_key(secret), digest_size=16).hexdigest()


def _fingerprint_of(connection: sa.Connection) -> str | None:
    fingerprint: str | None = connection.scalar(sa.select(facts.c.value).where(facts.c.name == FACT))
    return fingerprint
