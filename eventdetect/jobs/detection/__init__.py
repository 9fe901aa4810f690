"""The parts of `jobs.detect`."""
