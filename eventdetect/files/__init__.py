"""Reading users' files: CSV, TSV, JSON, Parquet and access logs, gzipped or not. `reader` is the way in."""
