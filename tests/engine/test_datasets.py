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
        ("a,b,y\n1,2,1\n1,2,2\n1,2,3\n", "two classes, but it has 3"),
        ("y,a,b\n1,2,0\n2,2,1\n3,2,1\n", "'y' must hold labels of two classes"),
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
