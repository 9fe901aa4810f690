"""The database: its tables, and reading and writing them."""
