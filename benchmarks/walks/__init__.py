"""Runs whose origin is known, and the scoring of a walk against it."""
