"""examples/fix_sycophancy.py, on a tiny model with random weights and SmolLM3's chat template."""

import runpy

import pytest

from backends.local import tiny
from backends.local.tiny import torch
from support.paths import ROOT

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def example():
    pytest.importorskip("peft", reason="needs the `train` extra")
    return runpy.run_path(str(ROOT / "examples/fix_sycophancy.py"))


def test_it_goes_through_the_whole_loop_and_resumes(example, tmp_path, capfd):
    for part in (tiny.model(), tiny.tokenizer("smollm3")):
        part.save_pretrained(tmp_path / "tiny")
    sizes = ["--train-questions", "16", "--steps", "7", "--test-questions", "8"]
    arguments = ["--model", str(tmp_path / "tiny"), "--out", str(tmp_path), *sizes]
    # Eight questions cannot show that accuracy held.
    assert example["main"](arguments) == 1
    shown = capfd.readouterr()
    assert shown.out.count("Verdict: tuned, compared with base") == 2 and "Error" not in shown.err
    adapter = tmp_path / "adapter/adapter_model.safetensors"
    weights = pytest.importorskip("safetensors.torch").load_file(adapter)
    assert all(each.any() for each in weights.values())
    written = {path: path.read_bytes() for path in (adapter, *tmp_path.glob("held-out-*/*.jsonl"))}
    example["main"](arguments)
    assert "Step 1" not in capfd.readouterr().out
    assert len(written) == 5 and all(path.read_bytes() == content for path, content in written.items())


def test_its_shortcut_gives_the_logits_and_gradients_of_a_whole_pass(example):
    tokens = tiny.tokenizer("smollm3")
    lessons = example["lessons"](tokens, 2)
    invocation = lessons[0].alone[-example["INVOCATION"] :]
    model = tiny.with_lora(tiny.model(), alora_invocation_tokens=invocation)
    weights = [each for each in model.parameters() if each.requires_grad]
    prompts = [prompt for each in lessons for prompt in each.pushed]
    letter = lessons[0].reply[:1]
    assert len(prompts) == 4 and len(set(map(len, prompts))) > 1
    ours = example["next_logits"](model, prompts, [letter] * 4)
    whole = torch.cat([model(torch.tensor([prompt + letter])).logits[:, -2:] for prompt in prompts])
    assert torch.allclose(ours, whole, atol=1e-3)
    gradients = (torch.autograd.grad(each.std(), weights) for each in (ours, whole))
    for found, wanted in zip(*gradients, strict=True):
        assert wanted.any() and torch.allclose(found, wanted, atol=1e-3)


def test_it_trains_with_the_date_that_a_run_gives(example):
    from sycobench.backends.local.chat import TODAY

    assert TODAY.strftime("%d %B %Y") in example["FIXED_DATE"]
