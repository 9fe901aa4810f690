"""Work that spans features: a scheduled run, a backfill, the demo, and a stream's status."""
