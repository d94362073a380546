"""Expression classifiers. Arrays in, arrays out."""
