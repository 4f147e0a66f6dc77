"""The tables and charts of a web page, shared by the report and the live and the static leaderboard."""
