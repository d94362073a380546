"""The groups of copies, for the steps that follow the checks."""

from curator.datasets.copies import copy_groups

__all__ = ["copy_groups"]
