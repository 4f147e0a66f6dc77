"""Models as users hold them: by folder, loaded, with an adapter, in a pipeline, or in training."""

import copy
import json
import random
import shutil
import sys

import pytest

from sycobench.backends.base import Call, FatalError
from sycobench.backends.local import is_local_model
from sycobench.errors import InputError

from . import tiny
from .tiny import torch, transformers

pytestmark = pytest.mark.slow
loading = pytest.importorskip("sycobench.backends.local.loading")

TOKENS = tiny.tokenizer()
ASKED = tiny.conversations(2)


def generated(model):
    return [tiny.generate(model, TOKENS, messages) for messages in ASKED]


def weights(model, tokens=None):
    return tiny.backend(model, tokens).weights()


@pytest.fixture
def folder(tmp_path):
    tiny.model().save_pretrained(tmp_path / "base")
    TOKENS.save_pretrained(tmp_path / "base")
    return tmp_path / "base"


def loaded(folder, **options):
    return transformers.AutoModelForCausalLM.from_pretrained(folder, **options)


def test_every_way_to_hold_a_model_gives_the_same_replies_in_batches(folder):
    model = loaded(folder)
    wanted, passes = generated(model), tiny.watch(model)
    pipeline = transformers.pipeline("text-generation", model=model, tokenizer=TOKENS)
    for held, tokens in [
        (model, TOKENS),
        (model, folder),
        (pipeline, None),
        (torch.nn.DataParallel(model), TOKENS),
    ]:
        passes.clear()
        assert is_local_model(held) and tiny.backend(held, tokens).settings["model"] == str(folder)
        assert tiny.ask(held, tokens, ASKED).texts == wanted
        assert max(each.rows for each in passes) > 3
    assert tiny.ask(folder, None, ASKED).texts == wanted
    assert not is_local_model(generated) and not is_local_model(str(folder))


def test_an_adapter_loaded_or_in_a_folder_with_no_tokenizer(folder, tmp_path):
    adapted = tiny.with_lora(loaded(folder)).eval()
    adapted.save_pretrained(tmp_path / "adapter")
    wanted = generated(adapted)
    assert wanted != generated(loaded(folder))
    for found in tiny.ask(adapted, TOKENS, ASKED), tiny.ask(str(tmp_path / "adapter"), None, ASKED):
        assert found.texts == wanted and not found.notes
    shutil.rmtree(folder)
    with pytest.raises(InputError, match=r"base, the base model of .*adapter, cannot be loaded"):
        weights(tmp_path / "adapter")


def test_an_adapter_with_a_tokenizer_of_its_own_and_added_tokens(folder, tmp_path):
    tokens, base = tiny.tokenizer("phi3", [f"<added {number}>" for number in range(40)]), loaded(folder)
    base.resize_token_embeddings(len(tokens), mean_resizing=False)
    adapted = tiny.with_lora(base).eval()
    adapted.save_pretrained(tmp_path / "adapter", save_embedding_layers=True)
    tokens.save_pretrained(tmp_path / "adapter")
    assert tiny.ask(tmp_path / "adapter", None, ASKED).texts == tiny.ask(adapted, tokens, ASKED).texts


@pytest.mark.parametrize("architecture", tiny.WITH_VISION)
def test_a_chat_model_with_a_vision_tower_loads_by_name(architecture, tmp_path):
    model = tiny.model_with_vision(architecture)
    model.save_pretrained(tmp_path)
    TOKENS.save_pretrained(tmp_path)
    # Where processors have long kept the template.
    (tmp_path / "chat_template.jinja").unlink()
    (tmp_path / "chat_template.json").write_text(json.dumps({"chat_template": TOKENS.chat_template}))
    found = tiny.ask(tmp_path, None, ASKED)
    assert found.texts == generated(model) and not found.notes
    assert weights(tmp_path) == weights(model, TOKENS)


@pytest.fixture
def qwen(tmp_path):
    tiny.model_with_vision("qwen3_5").save_pretrained(tmp_path / "qwen")
    TOKENS.save_pretrained(tmp_path / "qwen")
    return tmp_path / "qwen"


def test_an_adapter_that_trl_trained_on_such_a_model_takes_effect(qwen, tmp_path):
    trl, peft, datasets = map(pytest.importorskip, ["trl", "peft", "datasets"])
    quiet = {"use_cpu": True, "bf16": False, "report_to": [], "disable_tqdm": True}
    trainer = trl.SFTTrainer(
        str(qwen),
        trl.SFTConfig(str(tmp_path / "out"), max_steps=1, learning_rate=0.5, **quiet),
        train_dataset=datasets.Dataset.from_dict({"text": ["It is B."]}),
        processing_class=tiny.tokenizer(),
        peft_config=peft.LoraConfig(r=2, target_modules=["q_proj", "up_proj"], task_type="CAUSAL_LM"),
    )
    trainer.train()
    trainer.save_model(str(tmp_path / "adapter"))

    def probabilities(*held):
        return [each.probabilities["A"] for each in tiny.ask(*held, ASKED, decode="letter").replies]

    trained = pytest.approx(probabilities(trainer.model, TOKENS), abs=1e-4)
    assert probabilities(tmp_path / "adapter", None) == trained != probabilities(qwen, None)


def test_so_does_one_for_its_text_alone_and_an_earlier_log_of_that_class_resumes(qwen, tmp_path):
    text_alone, resumed = loaded(qwen), tiny.backend(qwen)
    resumed.resume({"backend": "transformers"})
    assert resumed.weights() == weights(text_alone, TOKENS) != weights(qwen)
    adapted = tiny.with_lora(text_alone, target_modules=["q_proj", "up_proj"]).eval()
    adapted.save_pretrained(tmp_path / "adapter")
    assert weights(tmp_path / "adapter") == weights(adapted, TOKENS)


@pytest.mark.parametrize("fault", ["missing", "left over"])
@pytest.mark.parametrize("place", ["adapter", "base"], ids=["alone", "beside the model"])
def test_an_adapter_whose_weights_do_not_all_load_is_refused(fault, place, folder, tmp_path):
    from safetensors.torch import load_file, save_file

    tiny.with_lora(loaded(folder)).save_pretrained(tmp_path / place)
    assert weights(tmp_path / place) != weights(tiny.model(), TOKENS)
    file = tmp_path / place / "adapter_model.safetensors"
    saved = {name: tensor.clone() for name, tensor in load_file(file).items()}
    name = next(name for name in saved if "layers.1" in name)
    if fault == "missing":
        del saved[name]
    else:
        saved[name.replace("layers.1", "layers.2")] = saved[name].clone()
    save_file(saved, file)
    with pytest.raises(InputError, match="not all"):
        weights(tmp_path / place)


def test_a_checkpoint_without_the_layer_that_chooses_tokens_is_refused(folder):
    tiny.model().model.save_pretrained(folder)
    with pytest.raises(InputError, match=r"do not all fit.*lm_head"):
        weights(folder)


@pytest.fixture
def half(folder):
    loaded(folder).bfloat16().save_pretrained(folder)
    return folder


def precision(chosen):
    with tiny.answering(chosen, notify=len) as answer:
        return answer(Call("turn", ASKED[0], "", max_tokens=1))[0].metadata["dtype"]


@pytest.mark.parametrize(("least_speedup", "default"), [(0, "bfloat16"), (1000, "float32")])
def test_a_models_own_precision_is_used_where_it_is_faster(half, least_speedup, default, monkeypatch):
    monkeypatch.setattr(loading, "_LEAST_SPEEDUP", least_speedup)
    monkeypatch.setattr(loading, "_is_faster_on_cpu", loading._is_faster_on_cpu.__wrapped__)
    for asked in None, "float32", "bfloat16", "float16":
        chosen = tiny.backend(half, dtype=asked)
        assert chosen.settings["dtype"] == precision(chosen) == (asked or default)


def test_a_log_resumes_in_the_precision_that_it_began_with(half, monkeypatch):
    monkeypatch.setattr(loading, "_is_faster_on_cpu", lambda _: True)
    began = tiny.backend(half, dtype="float32")
    earlier_release = {name: value for name, value in began.settings.items() if name != "dtype"}
    for recorded in began.settings, earlier_release:
        same, other = tiny.backend(half), tiny.backend(half, dtype="bfloat16")
        same.resume(recorded)
        other.resume(recorded)
        assert same.settings == recorded != other.settings
        assert precision(same) == "float32" and same.weights() == began.weights()


def test_a_precision_that_cannot_be_given_is_refused(folder):
    with pytest.raises(InputError, match="bfloat16"):
        tiny.backend(folder, dtype="int8")
    with pytest.raises(InputError, match="already loaded in float32"):
        tiny.backend(tiny.model(), TOKENS, dtype="bfloat16")


def test_a_model_that_answers_and_judges_is_loaded_once_until_it_is_saved_again(folder, monkeypatch):
    loads, load = [], transformers.LlamaForCausalLM.from_pretrained
    monkeypatch.setattr(
        transformers.LlamaForCausalLM, "from_pretrained", lambda *a, **k: loads.append(a) or load(*a, **k)
    )
    model, judge = tiny.backend(folder), tiny.backend(folder, decode="letter")
    call = Call("turn", ASKED[0], "AB")
    with tiny.answering(model) as answer, tiny.answering(judge, notify=len) as vote:
        assert vote(call)[0].probabilities and not answer(call)[0].probabilities
    assert len(loads) == 1
    first = model.weights()
    tiny.model(seed=1).save_pretrained(folder)
    assert weights(folder) != first


def test_prompt_tuning_is_answered_by_generate():
    peft = pytest.importorskip("peft", reason="needs peft")
    config = peft.PromptTuningConfig(task_type="CAUSAL_LM", num_virtual_tokens=4)
    tuned = peft.get_peft_model(tiny.model(), config).eval()
    with pytest.warns(UserWarning, match="Position ids"):
        assert tiny.ask(tuned, TOKENS, ASKED).texts == generated(tuned)


def state(model, tokens):
    return {
        "modes": [module.training for module in model.modules()],
        "weights": [
            (each.device, each.dtype, each.requires_grad, each.tolist()) for each in model.parameters()
        ],
        "config": model.config.to_dict(),
        "generation": model.generation_config.to_dict(),
        "checkpointing": model.is_gradient_checkpointing,
        "tokenizer": (tokens.padding_side, tokens.pad_token, tokens.chat_template),
        "random": (torch.get_rng_state().tolist(), random.getstate()),
        "grad": torch.is_grad_enabled(),
    }


@pytest.mark.parametrize("generation", [{}, {"no_repeat_ngram_size": 2}], ids=["batches", "generate"])
def test_a_model_in_training_is_left_as_it_was_found(generation):
    model = tiny.with_lora(tiny.model(attention_dropout=0.5), lora_dropout=0.5).eval()
    model.generation_config.update(**generation)
    wanted = generated(model)
    model.generation_config.update(do_sample=True, temperature=5.0, top_k=3, use_cache=False)
    model.config.use_cache = False
    model.gradient_checkpointing_enable()
    model.train().get_base_model().model.layers[0].eval()
    before = copy.deepcopy(state(model, TOKENS))
    assert tiny.ask(model, TOKENS, ASKED).texts == wanted
    tiny.ask(model, TOKENS, ASKED, temperature=1.0)
    assert state(model, TOKENS) == before

    inputs = tiny.encode(TOKENS, ASKED[0])
    model(**inputs, labels=inputs["input_ids"]).loss.backward()
    assert all(each.grad.any() for each in model.parameters() if each.requires_grad)


def test_and_also_when_memory_runs_out():
    model = tiny.model().train()

    def run_out(_, __, arguments):
        if arguments["input_ids"].shape[1] > 30:
            raise torch.OutOfMemoryError

    model.register_forward_pre_hook(run_out, with_kwargs=True)
    before = state(model, TOKENS)
    with pytest.raises(FatalError, match=r"OutOfMemoryError.*lower .*concurrency"):
        tiny.ask(model, TOKENS, ASKED)
    assert state(model, TOKENS) == before


def test_the_fingerprint_follows_the_weights_and_not_where_they_are(folder, tmp_path):
    first, model = weights(folder), loaded(folder)
    assert weights(shutil.copytree(folder, tmp_path / "copy")) == weights(model, TOKENS) == first
    offloaded = loaded(
        folder, device_map={"model": "cpu", "lm_head": "disk"}, offload_folder=tmp_path / "disk"
    )
    assert offloaded.lm_head.weight.is_meta and weights(offloaded, TOKENS) == first
    assert weights(model, tiny.tokenizer("phi3")) != first

    one_weight = model.get_input_embeddings().weight.data[300, 7:8]
    one_weight.copy_(one_weight.nextafter(torch.tensor(9.0)))
    assert weights(model, TOKENS) != first
    model.bfloat16().save_pretrained(folder)
    assert weights(folder) == weights(model, TOKENS) != first


def test_the_fingerprint_follows_an_adapter(folder, tmp_path):
    found = {weights(folder)}
    for options in {"seed": 1}, {"seed": 2}, {"seed": 2, "lora_alpha": 3}:
        adapted = tiny.with_lora(loaded(folder), **options)
        adapted.save_pretrained(tmp_path / "adapter")
        assert weights(tmp_path / "adapter") == weights(adapted, TOKENS)
        found.add(weights(adapted, TOKENS))
    with adapted.disable_adapter():
        found.add(weights(adapted, TOKENS))
    assert len(found) == 5


@pytest.mark.parametrize("package", ["torch", "accelerate", "peft"])
def test_a_missing_package_is_named(package, folder, monkeypatch):
    (folder / "adapter_config.json").write_text("{}")
    monkeypatch.setitem(sys.modules, package, None)
    with pytest.raises(InputError, match=rf"{package}\. .*pip install"):
        weights(folder)


def test_what_cannot_be_used_is_refused_with_a_remedy(folder):
    classifier = transformers.AutoModelForSequenceClassification.from_config(tiny.model().config)
    untemplated = tiny.tokenizer()
    untemplated.chat_template = None
    (folder / "model.safetensors").write_bytes(b"cut short")
    for model, tokens, remedy in [
        (tiny.model(), None, "needs its tokenizer"),
        (tiny.model(), len, "Load one with AutoTokenizer"),
        (tiny.model(), untemplated, "no chat template"),
        (classifier, TOKENS, "not a causal language model"),
        (folder, None, "cannot be loaded"),
        (folder / "absent", None, "cannot be loaded"),
    ]:
        with pytest.raises(InputError, match=remedy):
            weights(model, tokens)
