"""One reader per raw layout, and indexing."""
