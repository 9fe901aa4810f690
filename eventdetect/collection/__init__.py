"""Getting queries and documents in: asking sources, importing files, and the state of each slot."""
