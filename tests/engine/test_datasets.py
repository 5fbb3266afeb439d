import shlex

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from verify import InputError
from verify.engine.datasets import read_dataset

X, Y = [[1.5, 2], [-3, 4.25], [5, 6]], [1, -1, 1]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("x1,x2,y\n1.5,2,1\n-3,4.25,-1\n5,6,1\n", "utf-8-sig"),
        ("1.5,2,1\n-3,4.25,0\n5,6,1", "ascii"),
        ("My data\r\n\r\nGröße;Höhe;Label\r\n1,5;2;ja\r\n-3;4,25;aber\r\n\r\n5;6;Ja\r\n", "cp1252"),
        ("Y\ta\tb\nTRUE\t1.5\t2\nFALSE\t-3\t4.25\nTRUE\t5\t6\n", "utf-16"),
        ("x,y,species\n1.5,2,dog\n-3,4.25,cat\n5,6,dog\n", "ascii"),
        ("y,x,z\n1,1.5,2\n0,-3,4.25\n1.0,5,6\n", "ascii"),
        (",class,x,y\n0,2,1.5,2\n1,1,-3,4.25\n2,2.0,5,6\n", "ascii"),
    ],
)
def test_tables_as_people_save_them(tmp_path, text, encoding):
    (tmp_path / "data.csv").write_bytes(text.encode(encoding))
    data = read_dataset(tmp_path / "data.csv")
    assert_array_equal(data.x, X)
    assert_array_equal(data.y, Y)


def test_columns_of_words_are_the_labels_or_are_left_out_with_a_note(tmp_path):
    text = "kind,a,b,remark\nred cat,1.5,2,ok\ndog,-3,4.25,\nred\xa0cat,5,6,see 2\n"
    (tmp_path / "data.csv").write_text(text, encoding="utf-8")
    data = read_dataset(tmp_path / "data.csv")
    assert_array_equal(data.x, X)
    assert_array_equal(data.y, Y)
    assert [note.split()[0] for note in data.notes] == ["'kind'", "'remark'"]


@pytest.mark.parametrize("label", ["Kind", "1"])
def test_the_label_can_be_named(tmp_path, label):
    (tmp_path / "data.csv").write_text("kind,x,y\n1,1.5,2\n0,-3,4.25\n1,5,6\n")
    assert_array_equal(read_dataset(tmp_path / "data.csv", label).x, X)


@pytest.mark.parametrize("labels", [Y, [[1], [0], [1]], ["dog", "cat", "dog"], [True, False, True]])
def test_archives_whatever_their_name(tmp_path, labels):
    np.savez_compressed(tmp_path / "data.npz", X=np.float32(X), y=labels)
    data = read_dataset((tmp_path / "data.npz").rename(tmp_path / "data"))
    assert_array_equal(data.x, X)
    assert_array_equal(data.y, Y)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,b,y\n1,2,1\n1,nan,-1\n", "row 3, column 2"),
        ("a,b,y\n1,2,1\n1,2,\n3,4,-1\n", "row 3, column 3.*missing"),
        ("a,b,y\n1,2,1\n1,2,oops\n", "row 3, column 3"),
        ("a,b,y\n1,2,1\n1,2,1\n", "2 to 1,000 classes that repeat, but it has 1"),
        ("y,a,b\n1.5,2,0\n2.5,2,1\n3.5,2,1\n", "'y' must hold labels"),
        ("kind,sex,a\n" + "p,m,0.5\nq,f,1.5\nr,f,2.5\n" * 4, "could be 'kind' or 'sex'"),
        ("id,y\n1,1\n2,0\n", "--keep id keeps it"),
        ("y\n1\n-1\n", "features"),
    ],
)
def test_bad_tables(tmp_path, text, cause):
    (tmp_path / "data.csv").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_dataset(tmp_path / "data.csv")


@pytest.mark.parametrize(
    ("arrays", "cause"),
    [
        ({"points": X}, "holds 'points'"),
        ({"x": np.array(X) * 1j, "y": Y}, "complex"),
        ({"x": X, "y": Y[1:]}, "3 rows"),
        ({"x": X, "y": [1, np.nan, 1]}, "finite"),
        ({"x": np.array(X, object), "y": Y}, "pickled"),
    ],
)
def test_bad_archives(tmp_path, arrays, cause):
    np.savez(tmp_path / "data.npz", **arrays)
    with pytest.raises(InputError, match=cause):
        read_dataset(tmp_path / "data.npz")


def test_a_cut_archive(tmp_path):
    path = tmp_path / "data.npz"
    np.savez(path, x=X, y=Y)
    path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(InputError, match="not an intact"):
        read_dataset(path)


ROWS = 30
A, B = np.random.default_rng(0).normal(size=(2, ROWS)).round(2)
TWO, THREE = np.arange(ROWS) % 2, np.arange(ROWS) % 3
SPECIES, SEX = np.array(["Adelie", "Gentoo", "Chinstrap"])[THREE], np.array(["M", "F"])[TWO]
DECKS = np.array(["1st", "2nd", "3rd"])[THREE]
AGES = np.arange(20, 20 + ROWS)


def read(tmp_path, columns, **options):
    rows = [list(columns), *zip(*columns.values(), strict=True)]
    (tmp_path / "data.csv").write_text("\n".join(",".join(map(str, row)) for row in rows))
    return read_dataset(tmp_path / "data.csv", **options)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("id", 7 * np.arange(ROWS) ** 2),
        ("ID", np.arange(ROWS) // 2),
        ("PassengerId", 3 * np.arange(ROWS)),
        ("patient_id", [f"2024-{n:03}" for n in range(ROWS)]),
        ("Unnamed: 0", 5 * np.arange(ROWS)),
        ("", 5 * np.arange(ROWS)),
        ("index", 5 * np.arange(ROWS)),
        ("Sample code number", 5 * np.arange(ROWS)),
        ("No.", 5 * np.arange(ROWS)),
        ("#", 5 * np.arange(ROWS)),
        ("X", 1 + np.arange(ROWS)),
        ("shuffled", np.random.default_rng(0).permutation(ROWS)),
    ],
)
def test_an_identifier_is_left_out_with_a_note_unless_it_is_kept(tmp_path, name, values):
    columns = {name: values, "a": A, "b": B, "kind": TWO}
    data = read(tmp_path, columns)
    assert_array_equal(data.x.T, [A, B])
    (note,) = data.notes
    assert "id or index" in note
    if name != "patient_id":
        kept = read(tmp_path, columns, keep=shlex.split(note.split("--keep ")[1])[:1])
        assert_array_equal(kept.x.T, [values, A, B])


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("age", AGES),
        ("acid", 5 * np.arange(ROWS)),
        ("glycemic index", 5 * np.arange(ROWS)),
        ("index", A),
        ("ID", A),
        ("row", THREE),
        ("größe", 5 * np.arange(ROWS)),
        ("身高", 5 * np.arange(ROWS)),
        ("%", 3 * np.arange(ROWS)),
        ("S", 3 * np.arange(ROWS)),
    ],
)
def test_a_measurement_is_no_identifier(tmp_path, name, values):
    data = read(tmp_path, {name: values, "b": B, "y": TWO})
    assert (data.features, data.notes) == ((name, "b"), ())


@pytest.mark.parametrize(
    ("columns", "labels"),
    [
        ({"a": A, "sex": SEX, "species": SPECIES}, SPECIES),
        ({"a": A, "sex": SEX, "kind": SPECIES}, SPECIES),
        ({"a": A, "sex": SEX, "kind": THREE}, THREE),
        ({"a": A, "kind": SPECIES, "id": AGES}, SPECIES),
        ({"species": SPECIES, "sex": SEX, "a": A}, SPECIES),
        ({"kind": SPECIES, "a": A}, SPECIES),
        ({"a": A, "sex": SEX, "deck": DECKS}, DECKS),
        ({"y": THREE, "x": B, "a": A}, THREE),
        ({"sex": SEX, "a": A, "age": AGES}, SEX),
        ({"diagnosis": SEX, "a": A, "children": THREE}, SEX),
        ({"0": A, "1": B, "target": THREE}, THREE),
        ({"0": A, "1": B, "kind": SPECIES}, SPECIES),
        ({"label": TWO, "400": A, "410": B}, TWO),
    ],
    ids=lambda value: ",".join(value) if isinstance(value, dict) else "",
)
def test_the_labels_are_found_whatever_their_number_of_classes(tmp_path, columns, labels):
    data = read(tmp_path, columns)
    assert_array_equal(np.array(data.classes)[data.class_numbers], labels.astype(str))
    assert any(np.array_equal(feature, A) for feature in data.x.T)


def test_columns_can_be_dropped(tmp_path):
    columns = {"a": A, "b": B, "c": A, "y": TWO, "target": AGES}
    assert read(tmp_path, columns, drop=["B", "3,target"]).features == ("a",)
    np.savez(tmp_path / "data.npz", x=X, y=Y)
    assert_array_equal(read_dataset(tmp_path / "data.npz", drop=["x1"]).x, np.array(X)[:, 1:])
    for options, cause in (
        ({"drop": ["d"]}, "no column 'd'; its columns are 'a', 'b'"),
        ({"drop": ["a"], "keep": ["1"]}, "both name 'a'"),
        ({"drop": ["y"], "label": "y"}, "both name 'y'"),
        ({"drop": ["a,b,c,target"]}, "at least one of features"),
    ):
        with pytest.raises(InputError, match=cause):
            read(tmp_path, columns, **options)


def test_a_class_of_one_row_is_pointed_out(tmp_path):
    assert "'F.' has one row" in read(tmp_path, {"a": A, "y": [*SEX[1:], "F."]}).notes[0]
