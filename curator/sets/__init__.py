"""Frozen samples, splits that keep people apart, and balanced training parts."""
