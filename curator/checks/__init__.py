"""One check a file. Each returns findings."""
