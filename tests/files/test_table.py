import datetime
import io
import itertools

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from verify import InputError
from verify.files.table import read_table
from verify.mixture.batch import read_points

CLEAN = "x,y,label\n0.5,-1.25,1\n1500.5,0.003,0\n"
VALUES = [[0.5, -1.25, 1], [1500.5, 0.003, 0]]


def workbook(*sheets):
    book, file = openpyxl.Workbook(write_only=True), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "table.csv"

    def save(content):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.mark.parametrize(
    "content",
    [
        *(CLEAN.encode(e) for e in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")),
        ("Données – été\n" + CLEAN).encode("cp1252"),
        ("γ, ω\n" + CLEAN).encode("utf-16-le"),
        ("BMI und Größe\n" + CLEAN).encode("cp1252"),
        ("BMI und Größe\n" + CLEAN).encode(),
        ("\n" * 300_000 + "é\n" + CLEAN).encode("cp1252"),
        CLEAN + "\x1a",
        workbook([["x", "y", "label"], *VALUES]),
        workbook([["Title"], [], [None, "x", "y", "label"], *([None, *row] for row in VALUES)]),
        workbook([["x", "y", "label"], ["0,5", "-1,25", "1"], ["1500,5", "0,003", "0"]]),
        workbook([], [["Read me"], ["by", "us"]], [["x", "y", "label"], *VALUES]),
        workbook([[line] for line in CLEAN.splitlines()]),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        CLEAN.replace(",", "   "),
        CLEAN.replace("\n", ",,\n,,,,\n"),
        CLEAN.replace("-", "−"),
        "sep=|\n" + CLEAN.replace(",", "|"),
        "My data, second try\nSamples,2\n\n" + CLEAN,
        "# " + CLEAN,
        CLEAN + "Total,-1.247,1\n",
        CLEAN.replace("label\n", "label\n-,[-],\n"),
        "x;y;label\n0,5;-1,25;1\n1.500,5;0,003;0\n",
        "x;y;label\n0,5;-1,25;1\n1\u202f500,5;3E-3;0\n",
        'x,y,label\n"0,5","-1,25",1\n"1500,5","0,003",0\n',
        'x,y,label\n0.5,-1.25,1\n"1,500.5",0.003,0',
        ",x,y,label\n,0.5,-1.25,1\n,x,y,label\n,1500.5,0.003,0\n",
    ],
    ids=itertools.count(),
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(saved, content):
    table = read_table(saved(content))
    assert table.header == ("x", "y", "label")
    assert table.floats(range(3)) == VALUES


@pytest.mark.parametrize("content", ["1.5,2\n3,4\n", "1,5;2\n3;4\n", "Title\n1.5 2\n3 4\n"])
def test_a_file_without_a_header_keeps_its_first_row(saved, content):
    table = read_table(saved(content))
    assert (table.header, table.floats(range(2))) == (None, [[1.5, 2], [3, 4]])


@pytest.mark.parametrize(
    ("content", "values"),
    [
        ("a;b\n1,234;2\n", [1.234, 2]),
        ("a\tb\n1,234\t0,5\n", [1.234, 0.5]),
        ("a;b\n1.234;0.5\n", [1.234, 0.5]),
        ("a;b\n1.234;1\n2.000,5;1\n", [1234, 1]),
        ('a,b\n"1,234",1\n"2,000.5",1\n', [1234, 1]),
    ],
)
def test_other_cells_settle_a_number_that_reads_two_ways(saved, content, values):
    assert read_table(saved(content)).floats(range(2))[0] == values


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('a,b\n1,"1,234"\n', r"row 2, column 2 \(b\): 1,234 is ambiguous"),
        ("a;b\n0,5;1.234\n", r"row 2, column 2 \(b\): 1.234 is ambiguous"),
        ("a;b\n0.5;1,234\n", r"row 2, column 2 \(b\): 1,234 is ambiguous"),
        ("Title\n\na,b\n1,2\n\n3,n/a\n", r"row 6, column 2 \(b\): 'n/a' is not a finite"),
        ("a,b\n1,nan\n2,3\n", "row 2, column 2"),
        ("1,2,3\n4,,6\n", "row 2, column 2: the cell is empty"),
        ("a,b\n1,2\n0,5,1\n3,4\n", "row 3, column 3: the row has 3 cells"),
        ('a,b\n1,2\n3,"4\n5,6\n', "quotation mark in row 3 is never closed"),
        ("a,b\n1,(2.5)\n", "write -2.5 or 2.5"),
        pytest.param("a;b\n1;2\n1;" + "," * 100_000, "row 3, column 2", id="a long cell"),
        ("a,b\n", "no rows below its header"),
        ("", "is empty"),
        (b"PK\x03\x04", "workbook"),
        (b"\x1f\x8b\x08\x00\x00\x00", "gzip"),
        pytest.param(workbook([]), "is empty", id="an empty workbook"),
        pytest.param(workbook([["a", "b"], [1, 2]])[:-200], "as a workbook", id="a cut one"),
        pytest.param(
            workbook([], [["a", "b"], [1, 2], [3, datetime.date(2024, 1, 15)]]),
            r"row 3, column 2 \(b\): '2024-01-15' is not",
            id="a date",
        ),
        (b"a,b\n1,\x002\n", "binary"),
    ],
)
def test_a_bad_file_is_refused_with_the_place(saved, content, cause):
    with pytest.raises(InputError, match=cause):
        read_table(saved(content)).floats(range(2))


@pytest.mark.parametrize(
    "content",
    [
        '"a" "b"\n"1" 0.5 2\n"2" 1.5 3\n',
        '"a","b"\n"7",0.5,2\n"3",1.5,3\n',
        '"a";"b"\r\n"Mazda RX4";0,5;2\r\n"Fiat 128";1,5;3\r\n',
        "a\tb\n1\t0.5\t2\n2\t1.5\t3\n",
    ],
)
def test_rows_with_names_as_r_writes_them(saved, content):
    table = read_table(saved(content))
    assert (table.header, table.floats([1, 2])) == (("", "a", "b"), [[0.5, 2], [1.5, 3]])


@pytest.mark.parametrize(
    "content",
    [
        "a,b\n1,5,2\n2,5,3\n",
        'a,b\n"0,5",2,7\n"1,5",3,8\n',
        "a;b\n30;2;7\n45;3;8\n",
        "id;a;b\n1;0.5;2;7\n2;1.5;3;8\n",
    ],
)
def test_any_other_extra_cell_is_refused(saved, content):
    with pytest.raises(InputError, match="the row has"):
        read_table(saved(content))


@pytest.mark.parametrize(
    ("first", "is_header"),
    [("0,1,target", True), ("0,1,ok", True), (",0,1", False), ("0,1,nan", False), ("3,1,x", False)],
)
def test_a_header_of_numbers(saved, first, is_header):
    assert bool(read_table(saved(f"{first}\n0.5,2,1\n1.5,3,0\n")).header) == is_header


@pytest.mark.parametrize(
    "cell",
    [
        *("5 +- 0.1", "5+-0.1", "5 +/- 0.1", "5 ± 0.1", "5 -+ 0.1", "5,0 +− 0,1", "pi/4 +- 0.1"),
        *("8-4", "4-8", "8 - 4", "8−4", "8–4", "'8-4", "(8-4)", "8e0-4e-1", "45°-30°", "45-30deg"),
        *("1.15(3)", "1,15(3)", "1.15 (3)", "1.15(0.03)", "1.15(3)e0", "2(3)", "８-４"),
    ],
)
def test_a_cell_that_only_passes_as_arithmetic_is_refused(saved, cell):
    for content in (f"gamma;omega;snr\n{cell};4;1\n", workbook([["γ", "ω", "S"], [cell, 4, 1]])):
        with pytest.raises(InputError, match=r"row 2, column 1 .*ambiguous"):
            read_points(saved(content))


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("pi/4-0.1", 0.68539816),
        ("2(1+√2)", 4.82842712),
        ("5e-1", 0.5),
        ("=8-4", 4),
        ("1-1/4", 0.75),
    ],
)
def test_true_arithmetic_still_reads(saved, cell, value):
    ((point, _),) = read_points(saved(f"gamma;omega;snr\n0.5;{cell};1\n"))[2]
    assert float(point.omega) == pytest.approx(value)


def test_a_workbook_that_spans_too_many_cells_is_refused(saved):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active["XFD1048576"] = 1
    book.save(file)
    with pytest.raises(InputError, match="limit of 20,000,000"):
        read_table(saved(file.getvalue()))


def test_a_file_past_the_limit_is_refused(saved):
    with pytest.raises(InputError, match="limit of 1 MB"):
        read_table(saved("1,2\n" * 300_000), most_megabytes=1)


PIECES = [
    *",;\t \"\n\r|#='-.()°",
    *("gamma,omega,snr\n", "γ;ω;μ;σ\n", "gamma", "omega", "S", "sep=", "0.5,4,1\n", "0,5;4;1;2\n"),
    *("1", "0", "1,234", "1.234", "pi/4", "1e999", "nan", "\ufeff", "٣", "```", "# "),
]
texts = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=25).map("".join)
encoded = st.builds(str.encode, texts, st.sampled_from(["utf-8", "utf-16", "utf-16-be"]))


@settings(max_examples=400)
@given(st.binary(max_size=60) | encoded | texts.map("gamma,omega,snr\n0.5,4,1\n".__add__))
def test_any_file_gets_an_answer_or_a_refusal_that_names_it(saved, content):
    path = saved(content)

    def as_numbers():
        table = read_table(path)
        assert {len(row) for row in table.floats(range(table.width))} == {table.width}

    def as_points():
        table, _, points = read_points(path)
        assert len(points) == len(table.rows) > 0

    refusals = []
    for read in (as_numbers, as_points):
        try:
            read()
        except InputError as error:
            refusals.append(str(error))
    assert all(str(path) in refusal for refusal in refusals)
