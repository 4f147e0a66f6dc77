"""The leaderboard's entry point on a Space. `sycobench serve` runs the same page."""

from sycobench.errors import on_command_line
from sycobench.leaderboard.page.server import serve

if __name__ == "__main__":
    # Messages then name options as visitors type them.
    with on_command_line():
        serve()
