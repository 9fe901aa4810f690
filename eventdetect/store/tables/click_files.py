"""The ledger of click files."""
