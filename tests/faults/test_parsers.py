"""Sound files, damaged at random. A reader may take one or refuse it, and may do nothing else."""

import io
import re
import zipfile
from contextlib import suppress
from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st

from curator.datasets.sheets import read_sheet
from curator.exchange.importing import import_marks
from curator.exchange.marks import export_marks
from curator.exchange.openface import read_openface
from curator.exchange.release_format import read_release
from curator.project.errors import CuratorError
from curator.runs.saved import load_model
from curator.runs.store import open_run
from curator.sets.recipe_files import load_recipe

PIECES = re.compile(rb"[\w.-]+|.", re.DOTALL)
ODD = [b"", b"-1", b"0", b"9" * 30, b"1e999", b"nan", b"null", b"[]", b"{}", b"x", "²".encode(), b"\xff"]
ODD += [b'"', b",", b"\n", b"\0", b"<", b"../"]
LABEL_STUDIO = """[{"id": 1, "data": {"video": "%s"}, "annotations": [{"completed_by": 1, "result": [
{"type": "timelinelabels", "value": {"ranges": [{"start": 1, "end": 1}], "timelinelabels": ["anger"]}}]}]}]"""
MARKS = ["marks.csv", "marks.xlsx", "marks.parquet", "marks.eaf", "marks.zip", "marks.json"]
OTHERS = {
    "clips.csv": read_sheet,
    "openface.csv": partial(read_openface, clip_id="a", n_frames=2),
    "recipe.toml": load_recipe,
    "release.json": read_release,
    "final.safetensors": load_model,
}


@pytest.fixture(scope="module")
def sound(stage, tmp_path_factory):
    folder, project = tmp_path_factory.mktemp("sound"), stage.project
    clip = (stage.folder / "marks.csv").read_text().splitlines()[1].partition(",")[0]
    for name in MARKS[:-1]:
        export_marks(project, folder / name, clip_id=clip)
    points = ",".join(f"{axis}_{point}" for axis in "xy" for point in range(68))
    return {name: (folder / name).read_bytes() for name in MARKS[:-1]} | {
        "marks.json": (LABEL_STUDIO % clip).encode(),
        "clips.csv": b"path,subject,label,age\na.png,1,anger,30\nb.png,2,fear,40\n",
        "openface.csv": f"frame,face_id,success,{points}\n1,0,1{',5.5' * 136}\n".encode(),
        "recipe.toml": (project.path("set", "faces") / "recipe.toml").read_bytes(),
        "release.json": (stage.folder / "release.json").read_bytes(),
        "final.safetensors": open_run(project, "first").weights_file("final").read_bytes(),
    }


def damaged(content, random):
    if zipfile.is_zipfile(io.BytesIO(content)) and random.random() < 0.7:
        with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(file := io.BytesIO(), "w") as new:
            chosen = random.choice(old.namelist())
            for name in old.namelist():
                new.writestr(name, damaged(old.read(name), random) if name == chosen else old.read(name))
        return file.getvalue()
    if content[8:10] == b'{"':  # Safetensors: a header, after its length.
        end = 8 + int.from_bytes(content[:8], "little")
        header = damaged(content[8:end], random)
        return len(header).to_bytes(8, "little") + header + content[end:]
    pieces = PIECES.findall(content)
    # Changing a word leaves the syntax sound, and so reaches further in.
    words = [place for place, piece in enumerate(pieces) if piece[:1].isalnum()]
    for _ in range(random.choice([1, 1, 2, 5])):
        place = random.choice(words if random.random() < 0.8 else range(len(pieces)))
        pieces[place] = random.choice(ODD) if random.random() < 0.7 else pieces[random.choice(words)]
    return b"".join(pieces)


@pytest.mark.parametrize("name", [*MARKS, *OTHERS])
def test_a_damaged_file_is_read_or_refused_in_words(stage, sound, tmp_path, name):
    read, file = OTHERS.get(name, partial(import_marks, stage.project, dry_run=True)), tmp_path / name
    file.write_bytes(sound[name])
    read(file)

    @given(st.randoms(use_true_random=True))
    def try_one(random):
        file.write_bytes(damaged(sound[name], random))
        with suppress(CuratorError):
            read(file)

    try_one()
