"""Frames out of images and videos, and the preview cache."""
