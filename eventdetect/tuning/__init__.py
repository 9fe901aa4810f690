"""Scoring the detectors against a user's labels, and trying other settings."""
