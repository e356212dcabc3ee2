"""Click to mask: embeddings made ahead of the reader, and masks from their prompts."""
