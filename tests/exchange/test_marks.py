import csv

import pyarrow.parquet as pq

from curator.marks.accounts import Account, Episode
from curator.marks.saving import save_account
from curator.project.database import query_rows


def test_marks_export_to_csv_and_parquet_and_no_cell_is_a_formula(tracked, curator, tmp_path):
    first, second = (
        row["clip_id"] for row in query_rows(tracked, "FROM clips WHERE n_frames > 1 ORDER BY 2 LIMIT 2")
    )
    save_account(
        tracked, first, "rater1", Account(episodes=[Episode(episode_id="e1", label="fear", peak_frame=12)])
    )
    save_account(tracked, second, "rater1", Account(status="unusable", note="=1+1"))
    for name in ("marks.csv", "marks.parquet"):
        curator(tracked, "marks", "export", name)

    columns = ["clip_id", "label", "peak_frame", "onset_frame", "note"]
    with (tmp_path / "marks.csv").open(encoding="utf-8-sig") as file:
        rows = [[row[column] for column in columns] for row in csv.DictReader(file)]
    assert rows == [[first, "fear", "12", "", ""], [second, "", "", "", "'=1+1"]]
    stored = [
        list(row.values()) for row in pq.read_table(tmp_path / "marks.parquet", columns=columns).to_pylist()
    ]
    assert stored == [[first, "fear", 12, None, ""], [second, None, None, None, "=1+1"]]
    assert "The formats are" in curator(tracked, "marks", "export", "marks.doc", status=2).stderr
