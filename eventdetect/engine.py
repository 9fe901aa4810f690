"""DuckDB, set up so that nothing about the machine changes a result."""

import duckdb


def connect(timezone: str = "UTC") -> duckdb.DuckDBPyConnection:
    # With no folder to spill to, rare queries are never written where others could read them.
    engine = duckdb.connect(config={"autoinstall_known_extensions": False, "temp_directory": ""})
    engine.execute("SET enable_progress_bar = false; SET Calendar = 'gregorian'")
    return engine.execute("SET TimeZone = ?", [timezone])
