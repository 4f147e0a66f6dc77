"""The live page, and the API beside it. Text from users reaches a page only escaped."""
