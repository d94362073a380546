"""One reader per raw layout. The table of them is in `curator.datasets.layouts`."""
