"""The secret under which user ids are hashed. The home folder holds it, and the database its fingerprint."""

import secrets
from hashlib import blake2b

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
        known = connection.scalar(sa.select(facts.c.value).where(facts.c.name == FACT))
        if not known and not path.exists():
            with disk.private_file(path.with_suffix(".new"), "wb") as file:
                file.write(f"{secrets.token_hex(32)}\n".encode())
            disk.rename(path.with_suffix(".new"), path)
        secret = path.read_bytes().strip() if path.exists() else b""
        key = blake2b(secret, digest_size=32).digest()
        fingerprint = blake2b(key, digest_size=16).hexdigest()
        if known and known != fingerprint:
            raise EventDetectError(
                f"{path} is {'not the key' if secret else 'missing: it is the key'} that this database's clicks were "
                "hashed with; restore it, or share one EVENTDETECT_HOME among all machines"
            )
        if len(secret) < 32:
            raise EventDetectError(f"{path} is too short for a hash key: delete it, and a new one is made")
        if not known:
            connection.execute(facts.insert().values(name=FACT, value=fingerprint))
    return key
