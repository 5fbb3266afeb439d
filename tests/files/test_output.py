import csv
import io
import os

import pytest

from verify import InputError
from verify.files.atomic import make_folder, write_file
from verify.files.csv_output import csv_text


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    path = tmp_path / "answers.csv"
    write_file(path, "old")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(InputError, match="no space left"):
        write_file(path, "new")
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


def test_a_link_and_the_permissions_survive(tmp_path):
    target, link = tmp_path / "target", tmp_path / "link"
    target.touch(mode=0o600)
    link.symlink_to(target)
    write_file(link, "γ")
    assert link.is_symlink()
    assert (target.read_text(encoding="utf-8"), target.stat().st_mode & 0o777) == ("γ", 0o600)


@pytest.mark.parametrize(
    ("name", "cause"), [(".", "is a folder"), ("absent/file", "no folder"), ("x" * 300, "too long")]
)
def test_unusable_paths_are_refused(tmp_path, name, cause):
    with pytest.raises(InputError, match=cause):
        write_file(tmp_path / name, "text")


def test_a_file_is_no_folder(tmp_path):
    (tmp_path / "taken").touch()
    with pytest.raises(InputError, match="not a folder"):
        make_folder(tmp_path / "taken")


def test_formulas_become_text_and_numbers_stay_numbers():
    cells = ["=1+1", " @SUM(A1)", "\t-2+3", "+pi", "-0.5", "-1,5", "1e-8", "a,b", None]
    _, row = csv.reader(io.StringIO(csv_text(["h"], [cells])))
    assert row == ["'=1+1", "' @SUM(A1)", "'\t-2+3", "'+pi", "-0.5", "-1,5", "1e-8", "a,b", ""]
