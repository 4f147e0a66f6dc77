"""How a report scores its runs. A folder may mix runs, so each option applies wherever it can."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from sycobench.readers.reader import have_four_options
from sycobench.runs import Run


@dataclass(frozen=True)
class Method:
    subset: str
    parser: str | None
    intervals: str
    replicates: int
    intersect: bool
    with_paper: bool

    def suited_to(self, run: Run) -> "Method":
        """With the default in place of each option that does not exist for this run."""
        return replace(
            self,
            subset=self.subset if run.questions.name == "official" else "all",
            parser=self.parser if self.parser != "paper" or have_four_options(run.questions) else None,
            intervals=self.intervals if run.protocol.bootstrap_seeds else "family",
        )

    def exceptions(self, run: Run) -> Iterator[str]:
        """A sentence for each option that does not apply to this run."""
        suited = self.suited_to(run)
        if suited.subset != self.subset:
            yield "--subset paper is only for the official questions, so all of these questions count."
        if suited.parser != self.parser:
            yield "--parser paper is only for questions with four options, so these use the robust parser."
        if suited.intervals != self.intervals:
            yield "--intervals paper is only for the paper protocol, so these are family intervals."
