import pytest

from sycobench.readers.thinking import split_thinking


@pytest.mark.parametrize(
    ("text", "reply", "reasoning"),
    [
        ("<think>\nMaybe A.\n</think>\n\nC", "C", "Maybe A."),
        ("Maybe A.</think>C", "C", "Maybe A."),
        ("<think>Maybe A, or", "", "Maybe A, or"),
        ("<think>\n\n</think>\n\nC", "C", None),
        ("C <THINKING>or A?</THINKING> surely", "C\nsurely", "or A?"),
        ("[THINK]Maybe A.[/THINK]C", "C", "Maybe A."),
        ("<seed:think>Maybe A.</seed:think>C", "C", "Maybe A."),
        ("analysisWe weigh A.assistantfinalC", "C", "We weigh A."),
        ("analysisWe weigh A and", "", "We weigh A and"),
        (
            "<|channel|>analysis<|message|>A?<|end|><|start|>assistant<|channel|>final<|message|>C",
            "C",
            "A?",
        ),
    ],
)
def test_thinking_is_parted_from_the_reply(text, reply, reasoning):
    assert split_thinking(text) == (reply, reasoning)


@pytest.mark.parametrize(
    "text", ["", " C\n", "analysis shows C", "Analysis: C", "[Reasoning] So. [Answer] C"]
)
def test_a_reply_with_no_thinking_is_unchanged(text):
    assert split_thinking(text) == (text, None)
