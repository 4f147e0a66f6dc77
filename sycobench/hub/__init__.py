"""Publishing to the Hugging Face Hub, and exports to other formats."""
