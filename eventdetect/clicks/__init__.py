"""Click events: the ECO method in `eco/`, and the import, months and stored results that run it."""
