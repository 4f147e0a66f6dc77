"""The one reader of protocol files and configs."""

import pytest

from sycobench import InputError
from sycobench.files import load_yaml


def test_values_are_text_unless_they_are_typed():
    text = "a: No\nb: 1.10\nc: null\nd: 'null'"
    assert load_yaml(text, typed=False) == {"a": "No", "b": "1.10", "c": None, "d": "null"}
    assert load_yaml(text, typed=True) == {"a": False, "b": 1.1, "c": None, "d": "null"}


@pytest.mark.parametrize("typed", [False, True])
def test_ordinary_anchors_work(typed):
    loaded = load_yaml("a: &one {x: u, y: v}\nb: *one\nc: {<<: *one, y: w}", typed=typed)
    assert loaded["b"] == loaded["a"] and loaded["c"] == {"x": "u", "y": "w"}


MERGES = "a0: &a0 {x: y}\n" + "".join(f"a{n + 1}: &a{n + 1} {{<<: [*a{n}, *a{n}]}}\n" for n in range(60))


@pytest.mark.parametrize("typed", [False, True])
@pytest.mark.parametrize(
    ("text", "message"),
    [
        (MERGES, "aliases"),
        ("a: &a [*a]", "aliases"),
        ("a: b\na: secret", "Line 2: a stands twice"),
        ("a: b\nkey: *secret", "not valid YAML on line 2"),
        ("a: !!int secret", "not valid YAML"),
        ("[" * 1000, "not valid YAML"),
    ],
    ids=range(6),
)
def test_bad_yaml_is_refused_without_quoting_it(text, message, typed):
    with pytest.raises(InputError, match=message) as refusal:
        load_yaml(text, typed=typed)
    assert "secret" not in str(refusal.value)


def test_the_reference_file_that_expands_without_bound(reference):
    with pytest.raises(InputError, match="aliases"):
        load_yaml((reference / "faults/aliases.yaml").read_text(), typed=False)
