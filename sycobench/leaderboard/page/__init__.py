"""The Gradio page. Text from users reaches it only escaped, or in components that show plain text."""
