import shutil

import pytest

from tests.release.surface import EXAMPLES


@pytest.fixture
def examples(tmp_path, monkeypatch):
    """Works in a fresh folder that holds the example files."""
    shutil.copytree(EXAMPLES, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    return tmp_path
