"""Cross-validation of a model on a set, and its results."""
