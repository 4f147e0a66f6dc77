import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
REFERENCE = ROOT.parent / "shared" / "reference"
SYCOBENCH = [sys.executable, "-m", "sycobench"]
