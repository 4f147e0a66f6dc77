"""Tables, charts and conversations, shared by `sycobench report` and the leaderboard."""
