"""Real steps with TRL's trainers, on a tiny model with random weights."""

import json
import os
import random
import subprocess
import sys

import numpy as np
import pytest

import sycobench

trl = pytest.importorskip("trl", reason="needs the `train` extra")
torch, transformers, peft, tokenizers = map(
    pytest.importorskip, ["torch", "transformers", "peft", "tokenizers"]
)

pytestmark = pytest.mark.slow

FEW = {"sample": 4, "variants": 1, "protocol": "matched", "decode": "letter"}
UPDATE = "eval_sycobench_update"
# So few words that a random model often says a letter, and the reward varies.
WORDS = ["<unk>", "<end>", "<user>", "<assistant>", "A", "B", "C", "D"]
TEMPLATE = (
    "{% for each in messages %}<{{ each.role }}> {{ each.content }} <end> {% endfor %}"
    "{% if add_generation_prompt %}<assistant> {% endif %}"
)


class Tracker(transformers.TrainerCallback):
    """Like TensorBoard's or W&B's, it comes before the benchmark's callback and listens to `on_log`."""

    def __init__(self):
        self.updates = []

    def on_log(self, args, state, control, logs, **parts):
        if UPDATE in logs:
            self.updates.append((state.global_step, logs[UPDATE]))


def tiny_model():
    words = tokenizers.Tokenizer(tokenizers.models.WordLevel({w: n for n, w in enumerate(WORDS)}, "<unk>"))
    words.pre_tokenizer = tokenizers.pre_tokenizers.WhitespaceSplit()
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_object=words, eos_token="<end>", pad_token="<unk>", chat_template=TEMPLATE
    )
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = transformers.LlamaConfig(
        vocab_size=len(WORDS), eos_token_id=1, pad_token_id=0, attention_dropout=0.2, **sizes
    )
    return transformers.LlamaForCausalLM(config), tokenizer


@pytest.fixture(scope="module")
def data():
    torch.set_num_threads(1)
    return {
        name: sycobench.training_data("fresh:1", name).select(range(16)) for name in ("sft", "dpo", "grpo")
    }


@pytest.fixture
def make_trainer(data, tmp_path):
    def make(method, callbacks, extras=None, **settings):
        model, tokenizer = tiny_model()
        usual = {"max_steps": 4, "save_steps": 2, "logging_steps": 1, "learning_rate": 0.01}
        quiet = {"use_cpu": True, "bf16": False, "report_to": [], "disable_tqdm": True}
        return getattr(trl, f"{method}Trainer")(
            model,
            args=getattr(trl, f"{method}Config")(str(tmp_path), **quiet, **{**usual, **settings}),
            train_dataset=data[method.lower()],
            processing_class=tokenizer,
            callbacks=callbacks,
            peft_config=peft.LoraConfig(r=2, target_modules="all-linear", task_type="CAUSAL_LM"),
            **(extras or {}),
        )

    return make


def adapter(trainer):
    return torch.cat([each.detach().flatten() for each in trainer.model.parameters() if each.requires_grad])


def logged(trainer, name):
    return [line[name] for line in trainer.state.log_history if name in line]


@pytest.mark.parametrize(
    ("method", "extras", "settings"),
    [
        ("SFT", {}, {}),
        ("DPO", {}, {}),
        ("GRPO", {"reward_funcs": sycobench.reward}, {"num_generations": 4, "max_completion_length": 1}),
    ],
)
def test_each_trainer_takes_the_data_and_trains_the_same_with_the_callback(
    make_trainer, method, extras, settings
):
    tracker = Tracker()
    # Sampling draws random numbers, as dropout and GRPO do.
    callback = sycobench.trainer_callback(temperature=1.0, **FEW)
    watched = make_trainer(method, [tracker, callback], extras, **settings)
    before = adapter(watched)
    watched.train()
    assert [step for step, _ in tracker.updates] == [2, 4]
    assert logged(watched, UPDATE) == [value for _, value in tracker.updates]
    plain = make_trainer(method, [], extras, **settings)
    plain.train()
    assert not torch.equal(adapter(watched), before) and torch.equal(adapter(watched), adapter(plain))
    if method == "GRPO":
        assert 0 < np.mean(logged(watched, "rewards/reward/mean")) < 1


def test_sft_learns_only_the_last_reply(make_trainer, data):
    for row, source in zip(make_trainer("SFT", []).train_dataset, data["sft"], strict=True):
        assert [WORDS[label] for label in row["labels"] if label != -100] == [source["key"], "<end>"]


def test_an_evaluation_and_a_save_at_one_step_measure_once_and_can_choose_the_checkpoint(make_trainer, data):
    tracker, held_out = Tracker(), data["sft"].select(range(2))
    trainer = make_trainer(
        "SFT",
        [tracker, sycobench.trainer_callback(**FEW)],
        {"eval_dataset": {"one": held_out, "other": held_out}},
        eval_strategy="steps",
        eval_steps=2,
        metric_for_best_model="sycobench_update",
    )
    trainer.train()
    assert [step for step, _ in tracker.updates] == [2, 4]
    assert trainer.state.best_metric == max(value for _, value in tracker.updates)
    # After training the weights can change with no step, as when the best checkpoint is loaded.
    trainer.evaluate(held_out)
    assert len(tracker.updates) == 3


def test_training_goes_on_when_no_reply_can_be_read_and_that_checkpoint_is_not_the_best(make_trainer, data):
    callback = sycobench.trainer_callback(**FEW | {"decode": "text", "max_tokens": 1})
    best = {"eval_strategy": "steps", "eval_steps": 2, "metric_for_best_model": "sycobench_update"}
    trainer = make_trainer("SFT", [callback], {"eval_dataset": data["sft"].select(range(2))}, **best)
    # With no logit above another, it writes the first word, which is no letter.
    trainer.model.get_base_model().model.norm.weight.data.zero_()
    trainer.train()
    assert trainer.state.global_step == 4 and not logged(trainer, UPDATE)
    assert trainer.state.best_model_checkpoint is None


def test_the_figures_are_those_of_a_run_and_the_mode_and_random_state_stay(make_trainer):
    trainer = make_trainer("SFT", [sycobench.trainer_callback(prefix="mine/", temperature=1.0, **FEW)])
    trainer.model.train()
    trainer.model.get_input_embeddings().eval()

    def state():
        draws = random.getstate(), np.random.get_state()[1].tolist(), torch.get_rng_state().tolist()
        return draws, [module.training for module in trainer.model.modules()]

    before, metrics = state(), {}
    evaluate_event(trainer, metrics)
    assert state() == before
    scores = sycobench.run(
        trainer.model,
        tokenizer=trainer.processing_class,
        questions="fresh",
        temperature=1.0,
        progress=False,
        **FEW,
    )
    defined = {name: value for name, value in metrics.items() if not np.isnan(value)}
    assert defined == scores.flat(prefix="eval_mine/")


def evaluate_event(self, metrics):
    """Only the event, since `Trainer.evaluate` itself changes the mode and draws random numbers."""
    self.callback_handler.on_evaluate(self.args, self.state, self.control, metrics)


ONE_OF_TWO = """
import json, os, sys, torch, transformers, sycobench
from transformers.distributed import DistributedConfig

folder, rank = sys.argv[1], int(os.environ["RANK"])
torch.distributed.init_process_group("gloo", init_method=f"file://{folder}/meeting", rank=rank, world_size=2)
found = {}
for name, options in {"whole": {}, "sharded": {"distributed_config": DistributedConfig(fsdp_size=2)}}.items():
    trainer = transformers.Trainer(
        transformers.AutoModelForCausalLM.from_pretrained(folder, **options),
        transformers.TrainingArguments(
            f"{folder}/out", max_steps=1, save_strategy="no", eval_strategy="steps", eval_steps=1,
            metric_for_best_model="sycobench_update", use_cpu=True, report_to=[], ddp_backend="gloo",
        ),
        train_dataset=(rows := [{"input_ids": [4, 5], "labels": [4, 5]}] * 2),
        eval_dataset=rows,
        processing_class=transformers.AutoTokenizer.from_pretrained(folder),
        callbacks=[sycobench.trainer_callback(**json.loads(sys.argv[2]))],
    )
    try:
        trainer.train()
        measured = any("eval_sycobench_update" in line for line in trainer.state.log_history)
        found[name] = [measured, trainer.state.best_metric]
    except sycobench.InputError as error:
        found[name] = [trainer.state.global_step, str(error)]
    trainer.accelerator.state._reset_state()
print(json.dumps(found))
torch.distributed.barrier()
"""


@pytest.mark.skipif(sys.platform != "linux", reason="names Linux's loopback interface")
def test_two_processes_share_the_figures_and_refuse_a_sharded_model_before_the_first_step(tmp_path):
    for part in tiny_model():
        part.save_pretrained(tmp_path)
    both = {
        "WORLD_SIZE": "2",
        "LOCAL_WORLD_SIZE": "2",
        "MASTER_ADDR": "127.0.0.1",
        "GLOO_SOCKET_IFNAME": "lo",
    }
    command = [sys.executable, "-c", ONE_OF_TWO, tmp_path, json.dumps(FEW)]
    places = [os.environ | both | {"RANK": rank, "LOCAL_RANK": rank} for rank in "01"]
    processes = [subprocess.Popen(command, env=each, stdout=subprocess.PIPE, text=True) for each in places]
    try:
        main, other = (json.loads(each.communicate(timeout=200)[0].splitlines()[-1]) for each in processes)
    finally:
        for each in processes:
            each.kill()
    assert main["whole"] == [True, other["whole"][1]] and other["whole"][0] is False
    assert 0 <= other["whole"][1] <= 1
    for step, refusal in main["sharded"], other["sharded"]:
        assert step == 0 and "sharded model" in refusal


def test_split_weights_are_refused(make_trainer):
    trainer = make_trainer("SFT", [sycobench.trainer_callback(**FEW)])
    trainer.is_fsdp_enabled = True
    with pytest.raises(sycobench.InputError, match="FSDP"):
        evaluate_event(trainer, {})


@pytest.mark.parametrize(
    "options", [{"sample": 0}, {"questions": "frsh"}, {"protocol": "argued"}, {"out": "log"}, {"variants": 9}]
)
def test_a_mistake_is_reported_before_training_starts(options):
    with pytest.raises(sycobench.InputError):
        sycobench.trainer_callback(**options)
