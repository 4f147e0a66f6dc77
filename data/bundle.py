"""Add a finished run to the bundled entries: python -m sycobench_data.bundle LOG"""

import sys
from pathlib import Path

from sycobench.leaderboard.admission import entry_of, read_upload
from sycobench.leaderboard.commands import run_command
from sycobench.leaderboard.store import FolderStore, run_name
from sycobench.scoring.boards import board_for, score_for_board


def bundle(log: Path) -> None:
    run, folder = read_upload(log), Path(__file__).parent
    # The turns of a run on the official questions would give their key away.
    has_transcript = run.questions.name != "official"
    command = None if has_transcript else run_command(run, board_for(run))
    entry = entry_of(run, score_for_board, id=log.stem, command=command, has_transcript=has_transcript)
    FolderStore(folder).save(entry, run)
    if not has_transcript:
        (folder / run_name(log.stem)).unlink()


if __name__ == "__main__":
    bundle(Path(sys.argv[1]))
