"""What people get: lists, an event's parts, verdicts, exports and announcements."""
