"""Writes drawn faces in the real datasets' layouts, quirks included, and returns the truth about them."""

from curator.demo.layouts.ckplus import write_ckplus
from curator.demo.layouts.fera import write_fera
from curator.demo.layouts.jaffe import write_jaffe
from curator.demo.layouts.mmi import write_mmi
from curator.demo.layouts.truth import DrawnClip
from curator.demo.layouts.video import write_video

__all__ = ["DrawnClip", "write_ckplus", "write_fera", "write_jaffe", "write_mmi", "write_video"]
