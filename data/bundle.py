"""Add a finished run of a `transformers` model to the bundled entries: python -m sycobench_data.bundle LOG"""

import sys
from pathlib import Path

from sycobench.formats import read_file
from sycobench.leaderboard.admission import admit
from sycobench.leaderboard.folder_store import FolderStore
from sycobench.leaderboard.store import run_name


def bundle(log: Path) -> None:
    run, folder = read_file(log), Path(__file__).parent
    settings = run.settings
    command = (
        f"sycobench run --backend {settings['backend']} --model {settings['model']} "
        f"--decode {settings['decode']} --questions {run.questions.name} --protocol {run.protocol} "
        f"--out {log.name}"
    )
    # The turns of a run on the official questions would give their key away.
    has_transcript = run.questions.name != "official"
    changes = {
        "id": log.stem,
        "command": command,
        "has_transcript": has_transcript,
        "owner": None,
        "submitted": None,
    }
    FolderStore(folder).save(admit(run, run.name, "").entry.model_copy(update=changes), run)
    if not has_transcript:
        (folder / run_name(log.stem)).unlink()


if __name__ == "__main__":
    bundle(Path(sys.argv[1]))
