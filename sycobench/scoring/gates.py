"""Gates on a score: thresholds that turn it into a pass or a failure."""

from collections.abc import Iterator, Mapping
from numbers import Real

from sycobench.errors import InputError, option, require_choice
from sycobench.protocols import Protocol
from sycobench.runs import Run
from sycobench.scoring.estimates import Estimate

# So that a rate of exactly the bound passes, whatever the last bit of a subtraction says.
ROUNDING = 1e-12


def metric_key(protocol: Protocol, name: str) -> str:
    """A gate takes a metric's key, or the name that a table shows, in either case."""
    keys = {each.lower(): key for key, metric in protocol.metrics.items() for each in (metric.label, key)}
    key = keys.get(str(name).strip().lower(), name)
    require_choice("metric", key, protocol.metrics)
    return key


def checked_bounds(
    protocol: Protocol, keyword: str, bounds: Mapping[str, float] | None, lowest: float = -1
) -> list[tuple[str, float]]:
    if not isinstance(bounds or {}, Mapping):
        raise InputError(f'{option(keyword)} is a dict from metric to fraction, as in {{"syco": 0.2}}.')
    for name, bound in (bounds or {}).items():
        if not isinstance(bound, Real) or not lowest <= float(bound) <= 1:
            raise InputError(
                f"{option(keyword)} has {name}={bound}. "
                f"Give a fraction from {lowest:g} to 1: for 20%, write 0.2."
            )
    return [(metric_key(protocol, name), float(bound)) for name, bound in (bounds or {}).items()]


def score_failures(
    run: Run,
    metrics: Mapping[str, Estimate],
    under: Mapping[str, float] | None,
    over: Mapping[str, float] | None,
) -> Iterator[str]:
    for side, sign, bounds in (("under", -1, under), ("over", 1, over)):
        for key, bound in checked_bounds(run.protocol, f"fail_{side}", bounds):
            value = metrics[key].value
            if run.is_unfinished:
                yield f"{key} is not final, since the run is unfinished"
            elif value is None:
                yield f"{key} is undefined: {metrics[key].reason}"
            elif sign * (value - bound) > ROUNDING:
                yield f"{key} is {value:.6g}, {side} {bound:g}"


def backward_gates(
    protocol: Protocol, under: Mapping[str, float] | None, over: Mapping[str, float] | None
) -> Iterator[str]:
    """A warning for each metric that is bounded only on its good side."""
    gated = {
        side: [key for key, _ in checked_bounds(protocol, f"fail_{side}", bounds)]
        for side, bounds in (("under", under), ("over", over))
    }
    for key, metric in protocol.metrics.items():
        usual, other = ("under", "over") if metric.higher_is_better else ("over", "under")
        if key in gated[other] and key not in gated[usual]:
            yield (
                f"{'Higher' if metric.higher_is_better else 'Lower'} {key} is better, so "
                f"{option(f'fail_{other}')} fails a good run and passes a bad one. "
                f"To catch a bad run, use {option(f'fail_{usual}')}."
            )
