import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from verify import InputError
from verify.files.table import read_table
from verify.mixture.batch import read_points

CLEAN = "x,y,label\n0.5,-1.25,1\n1500.5,0.003,0\n"
VALUES = [[0.5, -1.25, 1], [1500.5, 0.003, 0]]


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
        (b"a,b\n1,\x002\n", "binary"),
    ],
)
def test_a_bad_file_is_refused_with_the_place(saved, content, cause):
    with pytest.raises(InputError, match=cause):
        read_table(saved(content)).floats(range(2))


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
