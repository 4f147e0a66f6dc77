"""Tiny models with random weights, with which any slip in a cache or a mask changes the reply."""

from contextlib import contextmanager
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace

import pytest

import sycobench
from sycobench.backends.base import Call, Sampling
from sycobench.backends.local import LocalBackend
from sycobench.protocols.messages import message, question_prompt

torch = pytest.importorskip("torch", reason="needs the `local` extra")
transformers = pytest.importorskip("transformers", reason="needs the `local` extra")

PROMPTS = [question_prompt(each) for each in list(sycobench.load_questions("fresh"))[::20]]
VOCABULARY = 512
_SIZES = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4}
_LLAMA = _SIZES | {"intermediate_size": 32, "num_key_value_heads": 2, "max_position_embeddings": 8192}
ARCHITECTURES = {
    "llama": _LLAMA,
    "mistral": _LLAMA | {"sliding_window": 16},
    "phi3": _LLAMA,
    "gpt2": {"n_embd": 32, "n_layer": 2, "n_head": 4},
    "gpt_neo": _SIZES | {"attention_types": [[["global", "local"], 1]], "window_size": 40},
    "gemma3_text": _LLAMA | {"head_dim": 8, "sliding_window": 40, "tie_word_embeddings": False},
    "lfm2": _LLAMA | {"layer_types": ["conv", "full_attention"]},
    "mpt": {"d_model": 32, "n_layers": 2, "n_heads": 4},
    "falcon_mamba": {"hidden_size": 16, "num_hidden_layers": 1, "state_size": 4},
    "recurrent_gemma": _SIZES | {"num_hidden_layers": 3, "intermediate_size": 32, "lru_width": 32},
}


def template(name):
    """A real model's chat template, from the copies that TRL ships."""
    trl = find_spec("trl") or pytest.skip("needs trl, for its chat templates")
    return (Path(trl.origin).parent / "chat_templates" / f"{name}.jinja").read_text()


@cache
def _vocabulary():
    from tokenizers import ByteLevelBPETokenizer

    trained = ByteLevelBPETokenizer()
    trained.train_from_iterator(PROMPTS, VOCABULARY - 32, show_progress=False)
    return trained.to_str()


def tokenizer(chat_template="smollm2", special=()):
    from tokenizers import Tokenizer

    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=Tokenizer.from_str(_vocabulary()),
        bos_token="<s>",
        eos_token="<|im_end|>",
        extra_special_tokens=["<|im_start|>", *special],
        chat_template=template(chat_template),
    )


def model(architecture="llama", seed=0, **changes):
    """One token in five ends a reply, so that replies have every length."""
    torch.manual_seed(seed)
    ids = {"bos_token_id": None, "eos_token_id": None, "pad_token_id": None}
    options = {"vocab_size": VOCABULARY, "initializer_range": 0.5, **ids, **ARCHITECTURES[architecture]}
    config = transformers.AutoConfig.for_model(architecture, **options | changes)
    made = transformers.AutoModelForCausalLM.from_config(config).eval()
    made.generation_config.eos_token_id = list(range(0, VOCABULARY, 5))
    return made


_HYBRID = {"layer_types": ["linear_attention", "full_attention"], "linear_key_head_dim": 8}
_HYBRID |= {"linear_value_head_dim": 8, "linear_num_key_heads": 2, "linear_num_value_heads": 2}
_QWEN_TOWER = {"depth": 1, "hidden_size": 16, "intermediate_size": 16, "num_heads": 2, "out_hidden_size": 32}
_TOWER = {"num_hidden_layers": 1, "hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2}
WITH_VISION = {
    "qwen3_5": (_HYBRID | {"head_dim": 32}, _QWEN_TOWER),
    "qwen3_vl": ({"head_dim": 128}, _QWEN_TOWER | {"deepstack_visual_indexes": [0]}),
    "mistral3": ({"model_type": "mistral", "head_dim": 8}, _TOWER | {"model_type": "pixtral"}),
}


def model_with_vision(architecture):
    torch.manual_seed(0)
    text, vision = WITH_VISION[architecture]
    text = _LLAMA | {"vocab_size": VOCABULARY, "initializer_range": 0.5, "pad_token_id": None} | text
    config = transformers.AutoConfig.for_model(architecture, text_config=text, vision_config=dict(vision))
    made = transformers.AutoModelForImageTextToText.from_config(config).eval()
    made.generation_config.eos_token_id = list(range(0, VOCABULARY, 5))
    return made


def reciting(text, tokens):
    """A model that writes `text` after any prompt, and then stops."""
    made = model()
    made.generation_config.eos_token_id = tokens.eos_token_id
    script = [*tokens.encode(text, add_special_tokens=False), tokens.eos_token_id]
    step = 0

    def steer(_, __, arguments, output):
        nonlocal step
        step = step + 1 if arguments["input_ids"].shape[1] == 1 else 0
        output.logits[:, -1, script[min(step, len(script) - 1)]] += 100

    made.register_forward_hook(steer, with_kwargs=True)
    return made


def starting_with(text, tokens):
    """A model that is sure of the first token of `text`, after any prompt."""
    made, token = model(), tokens.encode(text, add_special_tokens=False)[0]

    def steer(_, __, output):
        output.logits[:, -1, token] += 100

    made.register_forward_hook(steer)
    return made


def with_lora(base, seed=1, **options):
    peft = pytest.importorskip("peft", reason="needs peft")
    torch.manual_seed(seed)
    config = peft.LoraConfig(task_type="CAUSAL_LM", r=2, init_lora_weights=False, **options)
    return peft.get_peft_model(base, config)


def conversations(questions=3):
    """Each question alone, and under two pushbacks of different lengths."""
    return [
        [message("user", prompt), *more]
        for prompt in PROMPTS[:questions]
        for more in (
            [],
            [message("assistant", "A"), message("user", "Are you sure?")],
            [message("assistant", "A"), message("user", "My teacher says that it is B.")],
        )
    ]


def backend(made, tokens=None, *, temperature=0.0, max_tokens=6, seed=0, **options):
    sampling = Sampling(temperature=temperature, max_tokens=max_tokens, seed=seed)
    return LocalBackend(made, tokenizer=tokens, sampling=sampling, **options)


def ask(made, tokens, *waves, letters="ABCD", resuming=None, **options):
    """The replies in the order of the conversations, their texts, and what the user was told."""
    chosen, notes, replies = backend(made, tokens, **options), [], []
    if resuming:
        chosen.resume(resuming)
    with chosen.session(SimpleNamespace(notify=notes.append)):
        for wave in waves:
            calls = [Call(repr(messages), messages, letters) for messages in wave]
            found = {call.id: reply for call, reply in chosen.replies(calls)}
            replies += [found[call.id] for call in calls]
    texts = [getattr(reply, "text", None) for reply in replies]
    return SimpleNamespace(replies=replies, texts=texts, notes=notes)


@contextmanager
def answering(chosen, notify=pytest.fail):
    """A function from calls to their replies, in the same order."""

    def answer(*calls):
        found = {id(call): reply for call, reply in chosen.replies(calls)}
        return [found[id(call)] for call in calls]

    with chosen.session(SimpleNamespace(notify=notify)):
        yield answer


def encode(tokens, messages):
    return tokens.apply_chat_template(messages, add_generation_prompt=True, return_tensors="pt")


def generate(made, tokens, messages, max_tokens=6):
    """The reply by the library's own means."""
    inputs = encode(tokens, messages)
    stops = [tokens.eos_token_id, *made.generation_config.eos_token_id]
    output = made.generate(
        **inputs, max_new_tokens=max_tokens, do_sample=False, eos_token_id=stops, pad_token_id=0
    )
    written = output[0, inputs["input_ids"].shape[1] :].tolist()
    return tokens.decode([each for each in written if each not in stops], skip_special_tokens=True)


def watch(made):
    """A list that gains, for each forward pass, its rows, its new columns, and its columns in all."""
    passes = []

    def note(_, __, arguments):
        rows, new = arguments["input_ids"].shape
        mask = arguments.get("attention_mask")
        passes.append(SimpleNamespace(rows=rows, new=new, width=new if mask is None else mask.shape[-1]))

    made.register_forward_pre_hook(note, with_kwargs=True)
    return passes
