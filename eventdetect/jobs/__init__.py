"""Whole pieces of work. The CLI, the DAGs and the Python API all call these."""
