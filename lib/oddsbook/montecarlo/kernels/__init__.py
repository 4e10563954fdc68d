"""The compiled loops that play notation and rules."""
