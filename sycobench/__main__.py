import sys

from sycobench.cli import main

sys.exit(main())
