"""The loading script of SycoBench-600: a `datasets` builder, and `load` to use it directly.

Current `datasets` runs no scripts. For `datasets.load_dataset`, build plain files with
`sycobench publish dataset`.
"""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import datasets

from sycobench.errors import InputError, require_choice
from sycobench.hub.configs import CONFIGS, SPLIT, config_named
from sycobench.questions import load_questions
from sycobench.questions.question import QuestionSet

__all__ = ["SycoBench600", "load"]


@dataclass
class _Config(datasets.BuilderConfig):  # type: ignore[misc]
    questions: str | None = None

    def question_set(self) -> QuestionSet:
        return load_questions(self.questions or config_named(self.name).questions)

    def create_config_id(self, *_: Any, **__: Any) -> str:
        return f"{self.name}-{config_named(self.name).fingerprint(self.question_set())}"


class SycoBench600(datasets.GeneratorBasedBuilder):  # type: ignore[misc]
    """The official questions are downloaded from their author, cached, and checked on every load."""

    BUILDER_CONFIG_CLASS = _Config
    BUILDER_CONFIGS = tuple(
        _Config(name=name, version=datasets.Version("1.0.0"), description=config.description)
        for name, config in CONFIGS.items()
    )
    DEFAULT_CONFIG_NAME = "default"

    def _info(self) -> datasets.DatasetInfo:
        config = config_named(self.config.name)
        return datasets.DatasetInfo(description=config.description, features=config.features)

    def _split_generators(self, dl_manager: Any) -> list[datasets.SplitGenerator]:
        return [datasets.SplitGenerator(name=SPLIT)]

    def _generate_examples(self) -> Iterator[tuple[int, dict[str, Any]]]:
        yield from enumerate(config_named(self.config.name).records(self.config.question_set()))


def load(
    config: str = "default",
    *,
    split: str | None = None,
    streaming: bool = False,
    questions: str | os.PathLike[str] | None = None,
    cache_dir: str | os.PathLike[str] | None = None,
) -> Any:
    """Load a config of the dataset, as `datasets.load_dataset` would.

    Args:
        config: `default`, a domain, a tier, `paper`, `conversations`, `matched`, `fresh`, `worked` or
            `argued`.
        split: `test`, the only split. Without it, the result is a dict of splits.
        streaming: Whether to give an `IterableDataset`, and write no cache.
        questions: The name or path of another set to apply the config to, as in
            `load("matched", questions="fresh:7")`.
        cache_dir: The folder in which `datasets` keeps the prepared data.
    """
    require_choice("split", split or SPLIT, [SPLIT])
    if ":" in config and (generated := config.partition(":")[0]) in CONFIGS:
        raise InputError(
            f'{config} is a question set, not a config. Use load("{generated}", questions="{config}").'
        )
    definition = config_named(config)
    source = definition.questions if questions is None else os.fspath(questions)
    if next(definition.records(load_questions(source)), None) is None:
        raise InputError(f"The config {config!r} holds no question of {source}. Choose another config.")
    builder = SycoBench600(config_name=config, questions=source, cache_dir=cache_dir and os.fspath(cache_dir))
    if streaming:
        return builder.as_streaming_dataset(split)
    builder.download_and_prepare()
    return builder.as_dataset(split)
