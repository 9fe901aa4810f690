"""What happened in this database, which no rebuild can reproduce."""

import sqlalchemy as sa

from eventdetect.store.tables.columns import Moment, key, metadata, required

# Ids that a merge or a rebuild superseded, for news and click events alike. `event_id` is never itself an alias.
aliases = sa.Table("aliases", metadata, key("id"), required("event_id"), sa.Index(None, "event_id"))

announcements = sa.Table("announcements", metadata, key("event_id"), key("channel"), required("announced_at", Moment))

# Facts about the database itself, such as which views and which hash key it was set up with.
facts = sa.Table("facts", metadata, key("name"), required("value"))
