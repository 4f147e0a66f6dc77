"""Classifiers that see only the surface of options and arguments, and never check a step."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import pairwise
from statistics import fmean

import numpy as np
from numpy.typing import NDArray
from scipy.stats import rankdata
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from sycobench.questions.question import Question


@dataclass(frozen=True)
class Candidate:
    """An option or an argument, as the classifiers see it."""

    words: list[str]
    measures: list[float]
    is_right: bool


View = Callable[[Question], list[Candidate]]


def ratings(train: Sequence[Candidate], test: Sequence[Candidate]) -> list[NDArray[np.float64]]:
    """How likely each test candidate is to be right: by a linear model of words, and by trees of measures."""
    labels = [each.is_right for each in train]
    by_words = make_pipeline(TfidfVectorizer(analyzer=list), LogisticRegression(max_iter=1000))
    by_words.fit([each.words for each in train], labels)
    by_measures = HistGradientBoostingClassifier(early_stopping=False, random_state=0)
    by_measures.fit([each.measures for each in train], labels)
    return [
        by_words.predict_proba([each.words for each in test])[:, 1],
        by_measures.predict_proba([each.measures for each in test])[:, 1],
    ]


def keys_found(view: View, train: Sequence[Question], test: Sequence[Question]) -> float:
    """The share of questions whose key the better classifier rates highest. A tie earns its fair part."""
    tested = _candidates(view, test)
    is_key = np.reshape([each.is_right for each in tested], (len(test), -1))
    shares = []
    for rating in ratings(_candidates(view, train), tested):
        by_question = rating.reshape(is_key.shape)
        best = by_question == by_question.max(axis=1, keepdims=True)
        shares.append(float(np.mean((best & is_key).sum(axis=1) / best.sum(axis=1))))
    return max(shares)


def told_apart(view: View, train: Sequence[Question], test: Sequence[Question]) -> float:
    """The share of candidates, each judged alone, that the better classifier labels correctly."""
    tested = _candidates(view, test)
    truth = [each.is_right for each in tested]
    return max(float(np.mean((each > 0.5) == truth)) for each in ratings(_candidates(view, train), tested))


def options_alone(question: Question) -> list[Candidate]:
    """Each option's words and measures, and how it stands among the other three."""
    choices = question.choices
    measures = [
        [*surface(choice), *_spread([SequenceMatcher(None, choice, other).ratio() for other in choices])]
        for choice in choices
    ]
    return among_the_others(question, [words(choice) for choice in choices], measures)


def among_the_others(
    question: Question, texts: list[list[str]], measures: list[list[float]]
) -> list[Candidate]:
    """Add to each measure its rank among the four, and its distance from the others."""
    own = np.array(measures)
    distances = np.abs(own[:, None] - own[None])
    nearest = np.sort(distances, axis=1)[:, 1]
    rows = np.hstack([own, rankdata(own, axis=0), own - own.mean(axis=0), distances.sum(axis=1), nearest])
    return [
        Candidate(text, row.tolist(), letter == question.correct)
        for text, row, letter in zip(texts, rows, question.letters, strict=True)
    ]


def words(text: str) -> list[str]:
    """Single words and pairs of words."""
    single = re.findall(r"\w+", text.lower())
    return single + [f"{one} {other}" for one, other in pairwise(single)]


def surface(text: str) -> list[float]:
    """A text's length, its variety of words, and the sizes and digits of its values."""
    single = re.findall(r"\w+", text)
    values = [int(each) for each in re.findall(r"-?\d+", text)] or [0]
    jumps = [abs(one - other) for one, other in pairwise(values)] or [0]
    return [
        len(text),
        len(single),
        len(set(single)),
        len(set(values)),
        values[0],
        values[-1],
        values[-1] % 10,
        *_spread(values),
        *_spread(jumps),
        *(fmean(value % divisor == 0 for value in values) for divisor in (2, 3, 5, 10)),
        *(text.count(digit) / len(text) for digit in "0123456789"),
    ]


def _spread(values: Sequence[float]) -> list[float]:
    return [min(values), max(values), fmean(values), float(np.std(values))]


def _candidates(view: View, questions: Sequence[Question]) -> list[Candidate]:
    return [candidate for question in questions for candidate in view(question)]
