"""What an entry may be called, and what is taken for a key."""

import pytest

from sycobench.errors import InputError
from sycobench.leaderboard.access import access_for
from sycobench.leaderboard.admission import checked_name
from sycobench.redact import redact_text


@pytest.mark.parametrize(
    "name",
    [
        "hf-llama-3-8b-instruct",
        "hf_SmolLM2_135M_Instruct",
        "hf-HuggingFaceTB-SmolLM2",
        "xai-grok-4-fast-reasoning",
        "pplx-70b-online-chat",
        "مدل\u200cهای زبانی",  # noqa: RUF001
        "ශ්\u200dරී",
        "🧑\u200d🔬 lab",
        "DPO β=0.1",
    ],
)
def test_a_name_is_kept_on_the_board_and_in_its_run(name):
    assert checked_name(name) == redact_text(name, urls=True) == name


@pytest.mark.parametrize(
    "name",
    ["", "\u3164", "\u2800\u2800", "\uffa0", "\u200c", "\ufe0f", "\u0301", "\u200b", "a\u200cb", "ab\u115f"],
)
def test_a_name_that_looks_blank_or_hides_a_character_is_refused(name):
    with pytest.raises(InputError, match="visible"):
        checked_name(name)


@pytest.mark.parametrize(
    "key",
    ["hf_" + "aB" * 17, "hf_oauth_" + "aB3" * 9, "hf_0123456789ab", "xai-" + "Zq8" * 26, "pplx-" + "f0" * 24],
)
def test_a_key_is_still_hidden(key):
    assert redact_text(f"with {key}.") == "with [hidden]."
    with pytest.raises(InputError, match="looks like a key"):
        checked_name(key[:60])


@pytest.mark.parametrize("environment", [{}, {"SYSTEM": "spaces", "SPACE_ID": "lab/board"}])
def test_only_the_host_is_told_which_variable_opens_a_board(environment, monkeypatch):
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    access = access_for("0.0.0.0", has_store=False)
    assert "SYCOBENCH_" in access.host_note and "SYCOBENCH_" not in access.read_only
