"""Tells you what happened in the world from what people searched for."""
