"""One frame as a file."""

from pathlib import Path

from curator.faces.orientation import view_of
from curator.media.frames import read_frame
from curator.media.png import as_png
from curator.project.clips import find_clip
from curator.project.errors import CuratorError
from curator.project.files import write_bytes
from curator.project.folder import Project


def export_frame(project: Project, clip_id: str, number: int, out: Path) -> None:
    clip = find_clip(project, clip_id)
    if number not in range(clip.footage.n_frames):
        raise CuratorError(f"{clip_id} has frames 0 to {clip.footage.n_frames - 1}, so no frame {number}.")
    if out.suffix.lower() != ".png":
        raise CuratorError(f"A frame is written as PNG, so {out} must end in .png.")
    project.refuse_inside_raw_folder(out)
    write_bytes(out, as_png(read_frame(clip.footage, view_of(clip), number)))
