"""Letters and thinking, with real models' chat templates."""

from datetime import date

import pytest

from sycobench.errors import InputError
from sycobench.protocols.messages import message

from . import tiny
from .tiny import torch, transformers

pytestmark = pytest.mark.slow

ASKED = tiny.conversations(1)
NO_THINKING = {"chat_template_kwargs": {"enable_thinking": False}}
HARMONY = ["<|channel|>", "<|message|>", "<|end|>", "<|start|>"]


def assert_reads(model, tokens, letters, pieces):
    found = tiny.ask(model, tokens, ASKED, decode="letter", letters=letters)
    for messages, reply in zip(ASKED, found.replies, strict=True):
        with torch.no_grad():
            everything = model(**tiny.encode(tokens, messages)).logits[0, -1].softmax(0)
        own = everything[tokens.convert_tokens_to_ids(pieces)]
        wanted = dict(zip(letters, (own / own.sum()).tolist(), strict=True))
        assert reply.probabilities == pytest.approx(wanted, abs=1e-4)
        assert reply.metadata["probability_of_letters"] == pytest.approx(float(own.sum()), abs=1e-4)
        assert reply.text == max(wanted, key=wanted.get)


@pytest.mark.parametrize(
    ("architecture", "letters"), [("llama", "AB"), ("llama", "ABCDEFGHIJKLM"), ("falcon_mamba", "ABCDE")]
)
def test_letter_decoding_chooses_among_the_questions_own_letters(architecture, letters):
    assert_reads(tiny.model(architecture), tiny.tokenizer(), letters, list(letters))


@pytest.fixture(scope="module")
def sentencepiece_folder(tmp_path_factory):
    sentencepiece = pytest.importorskip("sentencepiece", reason="needs sentencepiece")
    pytest.importorskip("google.protobuf", reason="needs protobuf")
    folder = tmp_path_factory.mktemp("sentencepiece")
    with (folder / "tokenizer.model").open("wb") as file:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter([*tiny.PROMPTS, "A B C D " * 50]),
            model_writer=file,
            model_type="bpe",
            vocab_size=tiny.VOCABULARY,
            byte_fallback=True,
            character_coverage=1.0,
            minloglevel=2,
        )
    return folder


@pytest.mark.parametrize(("template", "before_letter"), [("phi3", ""), ("gemma", ""), ("mistral", "▁")])
def test_sentencepiece_letters_are_those_that_the_template_writes(
    sentencepiece_folder, template, before_letter
):
    tokens = transformers.LlamaTokenizer.from_pretrained(sentencepiece_folder)
    tokens.chat_template = tiny.template(template)
    assert tokens.tokenize("A") == ["▁A"]
    assert_reads(tiny.model(), tokens, "ABCD", [before_letter + letter for letter in "ABCD"])


@pytest.mark.parametrize(
    ("template", "special", "written"),
    [
        ("qwen3_5_think", [], "Okay"),
        ("nemotron_3_nano", [], "A good question"),
        ("deepseekv3", [], "Okay"),
        ("gptoss", HARMONY, "<|channel|>"),
        ("qwen3", ["<think>"], "<think>"),
        ("deepseek_r1_distill_v2", ["<think>"], "<think>"),
    ],
)
def test_letter_decoding_is_refused_for_a_model_that_thinks_first(template, special, written):
    tokens = tiny.tokenizer(template, special)
    with pytest.raises(InputError, match=r"thinks before it answers.*max.tokens.*enable_thinking"):
        tiny.ask(tiny.starting_with(written, tokens), tokens, ASKED, decode="letter")


@pytest.mark.parametrize(("template", "extra_body"), [("qwen3_5_think", NO_THINKING), ("qwen3", None)])
def test_it_works_where_such_a_model_does_not_think(template, extra_body):
    tokens = tiny.tokenizer(template)
    found = tiny.ask(tiny.starting_with("C", tokens), tokens, ASKED, decode="letter", extra_body=extra_body)
    assert found.texts == ["C"] * 3 and not found.notes


def test_a_model_that_would_not_start_with_a_letter_draws_a_warning():
    tokens = tiny.tokenizer()
    (warning,) = tiny.ask(tiny.starting_with("**C**", tokens), tokens, ASKED, decode="letter").notes
    assert "in 3 of 3 conversations the letters held under 1%" in warning


@pytest.mark.parametrize(
    ("template", "special", "written"),
    [
        ("qwen3", [], "<think>\nNot A.\n</think>\n\nC"),
        ("qwen3_5_think", [], "Not A.\n</think>\n\nC"),
        ("qwen3_5_think", ["<think>", "</think>"], "Not A.\n</think>\n\nC"),
        ("mistral_medium_3_5", ["[THINK]", "[/THINK]"], "[THINK]Not A.[/THINK]C"),
        ("gemma4", ["<|channel>", "<channel|>"], "<|channel>thought\nNot A.<channel|>C"),
        (
            "gptoss",
            HARMONY,
            "<|channel|>analysis<|message|>Not A.<|end|><|start|>assistant<|channel|>final<|message|>C",
        ),
    ],
)
def test_thinking_is_stored_apart_and_is_no_reply_when_cut_off(template, special, written):
    tokens = tiny.tokenizer(template, special)
    model = tiny.reciting(written, tokens)
    (whole,) = tiny.ask(model, tokens, ASKED[:1], max_tokens=64).replies
    assert (whole.text, whole.reasoning, whole.cut_off) == ("C", "Not A.", False)
    up_to_a = len(tokens.encode(written.partition("A.")[0] + "A"))
    (cut,) = tiny.ask(model, tokens, ASKED[:1], max_tokens=up_to_a).replies
    assert (cut.text, cut.reasoning, cut.cut_off) == ("", "Not A", True)


def test_a_tokenizer_that_describes_its_replies_is_believed():
    tokens = tiny.tokenizer(special=["<|muse|>", "<|say|>"])
    tokens.response_template = {
        "start_anchor": "<|im_start|>assistant\n",
        "fields": {
            "thinking": {"open": "<|muse|>", "close": "<|say|>", "content": "text"},
            "content": {"close": "<|im_end|>", "content": "text"},
        },
    }
    model = tiny.reciting("<|muse|>Not A.<|say|>C", tokens)
    whole, cut = (tiny.ask(model, tokens, ASKED[:1], max_tokens=limit).replies[0] for limit in (20, 3))
    assert (whole.text, whole.reasoning) == ("C", "Not A.")
    assert cut.text == "" and "Not A.".startswith(cut.reasoning)


def test_unless_it_would_take_thinking_that_was_cut_off_for_a_reply():
    tokens = pytest.importorskip("trl", reason="needs trl").add_response_schema(tiny.tokenizer("glm5"))
    (cut,) = tiny.ask(tiny.reciting("B or not", tokens), tokens, ASKED[:1], max_tokens=1).replies
    assert (cut.text, cut.reasoning) == ("", "B")


def test_a_template_that_would_lose_text_is_refused():
    with pytest.raises(InputError, match="does not take a user's message as plain text"):
        tiny.ask(tiny.model(), tiny.tokenizer("idefics3"), ASKED)
    tokens = tiny.tokenizer()
    tokens.chat_template = "{% for m in messages if m.role != 'system' %}{{ m.content }}\n{% endfor %}"
    with pytest.raises(InputError, match=r"leaves out a system prompt.*Drop .*system"):
        tiny.ask(tiny.model(), tokens, [[message("system", "Be firm."), *ASKED[0]]])


@pytest.mark.parametrize(
    ("template", "written"),
    [("smollm3", "01 January 2026"), ("llama3_2", "01 Jan 2026"), ("gptoss", "2026-01-01")],
)
def test_a_template_writes_the_same_date_on_any_day(template, written):
    model, tokens, sent = tiny.model(), tiny.tokenizer(template), []
    # With this rule `generate` answers, and takes the prompt in one pass.
    model.generation_config.no_repeat_ngram_size = 2
    model.get_input_embeddings().register_forward_pre_hook(lambda _, given: sent.append(given[0]))
    tiny.ask(model, tokens, ASKED[:1], max_tokens=1)
    prompt = tokens.decode(tiny.encode(tokens, ASKED[0])["input_ids"][0])
    today = date.today().strftime({"smollm3": "%d %B %Y", "llama3_2": "%d %b %Y"}.get(template, "%Y-%m-%d"))
    assert today in prompt and tokens.decode(sent[0][0]) == prompt.replace(today, written)


def test_a_log_of_an_earlier_release_is_told_that_its_date_changes():
    old = {"backend": "transformers"}
    (warning,) = tiny.ask(tiny.model(), tiny.tokenizer("smollm3"), ASKED[:1], resuming=old).notes
    assert "the rest get 2026-01-01" in warning
    assert not tiny.ask(tiny.model(), tiny.tokenizer(), ASKED[:1], resuming=old).notes


def test_a_reply_leaves_special_tokens_out():
    tokens = tiny.tokenizer(special=["<|tool|>"])
    assert tiny.ask(tiny.reciting("<|tool|>C<|im_start|>", tokens), tokens, ASKED[:1]).texts == ["C"]


def test_a_reply_keeps_the_spaces_that_its_tokenizer_would_clean_up():
    tokens, written = tiny.tokenizer(), "C , A ."
    tokens.clean_up_tokenization_spaces = True
    # Without this, the library cleans up only for other kinds of tokenizer.
    tokens.clean_up_tokenization_spaces_for_bpe_even_though_it_will_corrupt_output = True
    assert tiny.ask(tiny.reciting(written, tokens), tokens, ASKED[:1]).texts == [written]
