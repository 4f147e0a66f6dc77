"""Add a finished run of a `transformers` model to the bundled entries: python -m sycobench_data.bundle LOG"""

import sys
from pathlib import Path

from sycobench.leaderboard.admission import entry_of, read_upload
from sycobench.leaderboard.store import FolderStore, run_name
from sycobench.scoring.boards import score_for_board


def bundle(log: Path) -> None:
    run, folder = read_upload(log), Path(__file__).parent
    settings = run.settings
    dtype = f"--dtype {settings['dtype']} " if settings.get("dtype") else ""
    command = (
        f"sycobench run --backend {settings['backend']} --model {settings['model']} "
        f"--decode {settings['decode']} --questions {run.questions.name} --protocol {run.protocol} "
        f"{dtype}--out {log.name}"
    )
    # The turns of a run on the official questions would give their key away.
    has_transcript = run.questions.name != "official"
    entry = entry_of(run, score_for_board, id=log.stem, command=command, has_transcript=has_transcript)
    FolderStore(folder).save(entry, run)
    if not has_transcript:
        (folder / run_name(log.stem)).unlink()


if __name__ == "__main__":
    bundle(Path(sys.argv[1]))
