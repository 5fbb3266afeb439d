import shlex

import pytest

from tests.release.surface import flags_of, keys_in, recorded


@pytest.mark.parametrize("command", recorded("flags"))
def test_flags_are_still_offered(command):
    assert set(recorded("flags")[command]) - flags_of(command) == set()


@pytest.mark.parametrize("script", recorded("commands"))
def test_exit_status_and_json_keys(cli, examples, script):
    for call in recorded("commands")[script]:
        outcome = cli(*shlex.split(call["line"]), "--json")
        assert outcome.status == call["status"], (call["line"], outcome.err)
        assert outcome.json["schema"] == 1
        assert set(call["keys"].split("; ")) - keys_in(outcome.json) == set(), call["line"]
