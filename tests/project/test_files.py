import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from hypothesis import given
from hypothesis import strategies as st

from curator.project.files import groups_with


@given(st.lists(st.integers(0, 22)).map(sorted))
def test_rows_are_found_again_when_only_their_groups_are_read(rows):
    sink = pa.BufferOutputStream()
    pq.write_table(pa.table({"row": range(23)}), sink, row_group_size=5)
    file = pq.ParquetFile(sink.getvalue())
    groups, places = groups_with(file, np.array(rows, np.intp))
    assert groups == sorted({row // 5 for row in rows})
    assert file.read_row_groups(groups)["row"].take(places).to_pylist() == rows
