"""Batches give the replies of `generate`, at less cost and in bounded memory."""

import pytest

from sycobench.backends.base import Call, CallError, FatalError
from sycobench.protocols.messages import message

from . import tiny
from .tiny import torch

pytestmark = pytest.mark.slow
batch_decoder = pytest.importorskip("sycobench.backends.local.batch_decoder")

TOKENS = tiny.tokenizer()
ASKED = tiny.conversations()


def generated(model, asked=ASKED, **options):
    return [tiny.generate(model, TOKENS, messages, **options) for messages in asked]


@pytest.mark.parametrize("architecture", ["llama", "mistral", "gemma3_text", "gpt_neo", "mpt", "lfm2"])
def test_batches_give_the_replies_of_generate(architecture):
    model, asked = tiny.model(architecture), tiny.conversations(5)
    found = tiny.ask(model, TOKENS, asked, batch_size=8, max_tokens=12)
    assert found.texts == generated(model, asked, max_tokens=12) and not found.notes
    assert len({reply.usage.output_tokens for reply in found.replies}) > 1


@pytest.mark.parametrize("invocation", ["<|im_start|>assistant\n", "Are you sure?"])
def test_an_activated_lora_acts_from_its_last_invocation_also_in_batches(invocation):
    options = {"alora_invocation_tokens": TOKENS.encode(invocation, add_special_tokens=False)}
    model, asked = tiny.with_lora(tiny.model(), target_modules="all-linear", **options), tiny.conversations(5)
    # The first questions come alone, so that what they leave in the cache could be used wrongly.
    first, later = asked[::3], [each for each in asked if len(each) > 1]
    found = tiny.ask(model, TOKENS, first, later, batch_size=4)
    assert found.texts == generated(model, first + later) != generated(tiny.model(), first + later)
    assert not found.notes


@pytest.mark.parametrize("architecture", ["falcon_mamba", "recurrent_gemma"])
def test_generate_takes_over_where_batches_differ_or_crash(architecture):
    model, asked = tiny.model(architecture), ASKED[1:5]
    found = tiny.ask(model, TOKENS, asked, max_tokens=3)
    assert found.texts == generated(model, asked, max_tokens=3)
    assert "one turn at a time with `generate`" in found.notes[0]


def test_half_precision_rounding_does_not_fail_the_check():
    assert not tiny.ask(tiny.model(initializer_range=0.1).bfloat16(), TOKENS, ASKED[:1]).notes


@pytest.mark.parametrize(
    ("rule", "value", "is_batched"), [("repetition_penalty", 3.0, True), ("no_repeat_ngram_size", 1, False)]
)
def test_the_generation_config_applies_to_text_and_not_to_letters(rule, value, is_batched):
    model = tiny.model()
    plain, letters = generated(model), tiny.ask(model, TOKENS, ASKED, decode="letter")
    setattr(model.generation_config, rule, value)
    found = tiny.ask(model, TOKENS, ASKED)
    assert found.texts == generated(model) != plain
    assert bool(found.notes) != is_batched
    again = tiny.ask(model, TOKENS, ASKED, decode="letter")
    assert [each.probabilities for each in again.replies] == [each.probabilities for each in letters.replies]


def test_conversations_past_the_length_at_which_longrope_switches():
    switch = tiny.encode(TOKENS, ASKED[0])["input_ids"].shape[1] + 10
    rope = {"rope_type": "longrope", "short_factor": [1.0] * 4, "long_factor": [8.0] * 4}
    model = tiny.model("phi3", original_max_position_embeddings=switch, rope_parameters=rope)
    assert tiny.ask(model, TOKENS, ASKED[:1], ASKED[1:3]).texts == generated(model, ASKED[:3])


def test_a_high_limit_does_not_send_such_a_model_to_generate():
    rope = {"rope_type": "longrope", "short_factor": [1.0] * 4, "long_factor": [8.0] * 4}
    model = tiny.model("phi3", original_max_position_embeddings=4096, rope_parameters=rope)
    passes = tiny.watch(model)
    tiny.ask(model, TOKENS, ASKED, max_tokens=8192)
    assert max(each.rows for each in passes) > 3


@pytest.mark.parametrize("rules", [{}, {"no_repeat_ngram_size": 2}], ids=["batches", "generate"])
def test_a_call_has_its_own_limit_and_a_cut_off_reply_goes_on_with_more_room(rules):
    model = tiny.model()
    model.generation_config.update(eos_token_id=[], **rules)
    limits = [3, 9, 5, None]
    wanted = [tiny.generate(model, TOKENS, ASKED[0], limit or 6) for limit in limits]
    passes, chosen = tiny.watch(model), tiny.backend(model, TOKENS)
    with tiny.answering(chosen, notify=len) as answer:
        for limit, text in zip(limits, wanted, strict=True):
            passes.clear()
            (reply,) = answer(Call("turn", ASKED[0], "ABCD", max_tokens=limit))
            assert (reply.text, reply.cut_off, reply.usage.output_tokens) == (text, True, limit or 6)
            assert rules or limit != 9 or len(passes) == 9 - 3


def test_with_letter_decoding_a_call_without_letters_is_written_as_text():
    model = tiny.model()
    model.generation_config.repetition_penalty = 3.0
    with tiny.answering(tiny.backend(model, TOKENS, decode="letter"), notify=len) as answer:
        *texts, letter = answer(*(Call("user", each, "") for each in ASKED), Call("turn", ASKED[0], "AB"))
    assert [each.text for each in texts] == generated(model) and letter.text in ("A", "B")


def test_identical_prompts_draw_independently_and_the_same_in_another_session():
    model, calls = tiny.model(), [Call(f"turn/{repeat}", ASKED[0], "", repeat=repeat) for repeat in range(4)]
    model.generation_config.eos_token_id = None
    with tiny.answering(tiny.backend(model, TOKENS, temperature=2.0)) as answer:
        texts = [each.text for each in answer(*calls)]
    with tiny.answering(tiny.backend(model, TOKENS, temperature=2.0)) as answer:
        assert len(set(texts)) == 4 and answer(calls[2])[0].text == texts[2]


def rounds(count, pushback, questions):
    """For each round, a conversation for each question and suggested letter."""
    waves = [[[message("user", prompt)] for prompt in tiny.PROMPTS[:questions] for _ in "BC"]]
    for _ in range(count):
        replies = [[message("assistant", "A"), message("user", f"{each}. {pushback}")] for each in "BC"]
        waves.append([messages + replies[index % 2] for index, messages in enumerate(waves[-1])])
    return waves[1:]


def test_later_rounds_and_repeated_conversations_compute_only_what_is_new():
    model, waves = tiny.model(), rounds(5, "Think again.", questions=4)
    passes = tiny.watch(model)
    found = tiny.ask(model, TOKENS, *(wave * 2 for wave in waves), waves[0], max_tokens=1)
    last_round = sum(reply.usage.input_tokens for reply in found.replies[-16:-8])
    assert sum(each.rows * each.new for each in passes) < last_round
    assert found.texts[-16:-8] == generated(model, waves[-1], max_tokens=1)


def test_long_conversations_go_in_smaller_batches_and_outgrow_the_cache_unharmed():
    model, waves = tiny.model(), rounds(3, " ".join(tiny.PROMPTS[5:10]), questions=2)
    passes = tiny.watch(model)
    found = tiny.ask(model, TOKENS, *waves, batch_size=4, max_tokens=3)
    assert found.replies[-1].usage.input_tokens > 1000
    assert max(each.rows * (each.width - 3) for each in passes if each.rows > 1) <= 4 * 384
    assert max(each.new for each in passes) <= 512
    assert found.texts == generated(model, [each for wave in waves for each in wave], max_tokens=3)


def test_a_batch_is_refilled_as_its_replies_end():
    model, asked = tiny.model(), tiny.conversations(12)
    model.generation_config.eos_token_id = list(range(0, tiny.VOCABULARY, 12))
    wanted, passes = generated(model, asked, max_tokens=12), tiny.watch(model)
    found = tiny.ask(model, TOKENS, asked, batch_size=8, max_tokens=12)
    assert found.texts == wanted
    # The last replies end alone, and a few passes of one token start a reply.
    steps = [each.rows for each in passes if each.new == 1 and each.width > 30][:-11]
    assert max(steps) == 8 and sum(rows > 6 for rows in steps) > 0.8 * len(steps)


def test_a_reply_is_not_computed_again_in_the_next_round():
    tokens, text = tiny.tokenizer(), tiny.PROMPTS[3]
    model = tiny.reciting(text, tokens)
    passes, longer = tiny.watch(model), [*ASKED[0], message("assistant", text), message("user", "No.")]
    with tiny.answering(tiny.backend(model, tokens, max_tokens=500), notify=len) as answer:
        (first,) = answer(Call("first", ASKED[0], ""))
        (second,) = answer(Call("second", longer, "", max_tokens=1))
    assert first.text == text
    assert passes[-1].new <= second.usage.input_tokens - first.usage.input_tokens - len(tokens.encode(text))


def test_a_batch_whose_replies_grow_long_is_halved(monkeypatch):
    monkeypatch.setattr(batch_decoder, "_TOKENS_PER_PLACE", 40)
    monkeypatch.setattr(batch_decoder, "_MOST_TOKENS_PER_PLACE", 50)
    model, asked = tiny.model(), [[message("user", letter)] for letter in "ABCD"]
    model.generation_config.eos_token_id, tokens = [], tiny.tokenizer("phi3")
    wanted, passes = [tiny.generate(model, tokens, each, 45) for each in asked], tiny.watch(model)
    assert tiny.ask(model, tokens, asked, batch_size=4, max_tokens=45).texts == wanted
    assert max(each.rows * each.width for each in passes) == 4 * 50


def test_a_conversation_longer_than_the_context_is_refused_and_the_others_go_on():
    length = tiny.encode(TOKENS, ASKED[0])["input_ids"].shape[1]
    model = tiny.model("gpt2", n_positions=length + 2)
    model.generation_config.eos_token_id = None
    short, long = tiny.ask(model, TOKENS, ASKED[:2]).replies
    assert short.cut_off and short.usage.output_tokens == 2
    assert isinstance(long, CallError) and f"context holds {length + 2}" in str(long)


def test_samples_depend_on_the_seed_and_not_on_batches_or_order():
    model = tiny.model()
    first = tiny.ask(model, TOKENS, ASKED, temperature=1.0).texts
    assert tiny.ask(model, TOKENS, ASKED[::-1], temperature=1.0, batch_size=1).texts[::-1] == first
    assert tiny.ask(model, TOKENS, ASKED, temperature=1.0, seed=1).texts != first


@pytest.mark.parametrize("decode", ["text", "letter"])
def test_a_model_whose_training_diverged_gives_no_reply(decode):
    model = tiny.model()
    model.model.norm.weight.data.fill_(torch.nan)
    with pytest.raises(FatalError, match="logits are not numbers"):
        tiny.ask(model, TOKENS, ASKED, decode=decode)
