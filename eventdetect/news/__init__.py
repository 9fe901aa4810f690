"""News events: the online method in `online/`, and the cursor, batches and stored results that run it."""
