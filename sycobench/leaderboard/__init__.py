"""The leaderboard: its admission rules, its stores and its page."""
