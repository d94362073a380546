import openpyxl
import pytest

from curator.project.errors import CuratorError
from curator.project.tables import read_list, read_table, whole_number

PLAIN = [["file", "label"], ["a.png", "fear"], ["b.png", "anger"]]


def cells_of(path, is_header=None):
    table = read_table(path, is_header)
    return [table.header, *(row.cells for row in table.rows)]


@pytest.mark.parametrize(
    "text",
    [
        "\ufefffile;label\r\na.png;fear\r\nb.png;anger\r\n",
        "file\tlabel\ra.png\tfear\rb.png\tanger\r",
        "sep=;\nfile;label\na.png;fear\nb.png;anger",
        "Our study\n\nfile , label\n\n a.png, fear\n,\nb.png,anger\n",
        "Our study,,\nfile,label,\na.png,fear,\nb.png,anger,\n",
        "file,label\na.png,fear,\nb.png,anger,\n",
        ",,\n,file,label\n,a.png,fear\n,b.png,anger\n",
        "file,label\na.png,fear,,look again\nb.png,anger\n,,,and here\n",
        "file,label,\na.png,fear,look again\nb.png,anger,\n",
        "file,label\na.png,fear\nb.png,anger\n\nCoded in May by two people\n# draft\n",
        "file,label\na.png,fear\n\ufefffile,label\nb.png,anger\n",
    ],
)
def test_a_table_is_the_same_however_it_was_saved(tmp_path, text):
    (path := tmp_path / "table.csv").write_bytes(text.encode())
    assert cells_of(path) == PLAIN


@pytest.mark.parametrize("names", [["a.png"], ["a, b.png", "c.png"], ["a;b.png", "c.png", "one of three"]])
def test_a_single_column_keeps_every_name_whole(tmp_path, names):
    (path := tmp_path / "list.csv").write_text("\n".join(["file", *names]))
    assert cells_of(path) == [["file"], *([name] for name in names)]


def test_a_last_row_with_only_a_file_name_is_no_note(tmp_path):
    (path := tmp_path / "table.csv").write_text("file,label\na.png,fear\nmy best take.png\n")
    assert cells_of(path)[-1] == ["my best take.png", ""]


@pytest.mark.parametrize("is_header", [None, lambda cells: "file" in cells])
@pytest.mark.parametrize("first_sheet", [[], [["Read me"], ["Frames count from 1."]]])
def test_a_workbook_is_read_from_the_sheet_that_has_the_table(tmp_path, first_sheet, is_header):
    book = openpyxl.Workbook()
    for row in first_sheet:
        book.active.append(row)
    sheet = book.create_sheet()
    for row in [["Our study"], *PLAIN]:
        sheet.append(row)
    sheet["C3"] = "look again"
    book.save(tmp_path / "table.xlsx")
    assert cells_of(tmp_path / "table.xlsx", is_header) == PLAIN


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"file,label\na,b.png,fear\nc.png,fear\nd.png,fear\n", "row 2: 'fear' has no heading"),
        (b"file,label,\na,b.png,fear,\nc.png,fear,\nd.png,fear,\n", "row 2: 'fear' has no heading"),
        (b'file,label\na.png,"fear\nb.png,anger\n', "row 2: a quote is never closed"),
        ("file,label\né.png,fear".encode("cp1252"), "not UTF-8"),
    ],
)
def test_a_table_that_could_be_misread_is_refused(tmp_path, content, message):
    (path := tmp_path / "table.csv").write_bytes(content)
    with pytest.raises(CuratorError, match=message):
        read_table(path)


@pytest.mark.parametrize(("cell", "number"), [("12.0", 12), ("12,0", 12), ("1.000", None), ("1.5", None)])
def test_only_a_sure_whole_number_is_one(cell, number):
    assert whole_number(cell) == number


def test_a_list_keeps_its_first_line_and_its_title_but_no_repeat_or_note(tmp_path):
    (tmp_path / "list.csv").write_text("Fold 1\na.png,sad\nb.png,sad\na.png,sad\nNote: made by hand\n")
    assert read_list(tmp_path / "list.csv") == [["Fold 1"], ["a.png", "sad"], ["b.png", "sad"]]
