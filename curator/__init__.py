"""FER Curator: from raw facial-expression folders to marked frames, balanced sets and results."""
