"""The leaderboard's entry point on a Space. `sycobench serve` runs the same page."""

from sycobench.leaderboard.page.server import serve

if __name__ == "__main__":
    serve()
