"""Drawn, synthetic faces, written out in the real datasets' layouts."""
