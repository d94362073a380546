"""Filtering a dataset's clips, a page at a time."""

import pytest

from curator.datasets.gallery import PAGE_SIZE, Filter, count_clips, labels_in, page_of_clips, subjects_in
from curator.datasets.indexing import index_dataset
from curator.marks.corrections import exclude_clips
from tests.datasets.trees import write_tree


@pytest.mark.parametrize(
    ("wanted", "count"),
    [
        (Filter("jaffe"), 32),
        (Filter("jaffe", label="anger", subject="NA"), 2),
        (Filter("jaffe", subject="' OR true --"), 0),
        (Filter("jaffe", state="ready"), 31),
        (Filter("jaffe", state="excluded"), 1),
        (Filter("jaffe", state="to mark"), 0),
        (Filter("mmi", state="unlabelled"), 3),
        (Filter("mmi", state="to mark", label="anger"), 3),
        *(
            (Filter("jaffe", state=state), 0)
            for state in ("disputed", "not tracked", "no face", "with findings")
        ),
    ],
)
def test_filters_choose_the_clips(tracked, wanted, count):
    exclude_clips(tracked, ["jaffe/KA.NE1.1"], "owner")
    assert count_clips(tracked, wanted) == len(page_of_clips(tracked, wanted, 1)) == count


def test_the_pages_hold_every_clip_once(project, tmp_path):
    names = [f"sad/{number:02}" for number in range(PAGE_SIZE + 2)]
    index_dataset(project, write_tree(tmp_path / "raw", [f"{name}.png" for name in names]))
    pages = [page_of_clips(project, Filter("raw", state="not tracked"), page) for page in (1, 2)]
    assert [clip.clip_id for page in pages for clip in page] == [f"raw/{name}" for name in names]
    assert (len(pages[1]), labels_in(project, "raw"), subjects_in(project, "raw")) == (2, ["sadness"], [])
