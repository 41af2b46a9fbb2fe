"""The HTTP service and its page. `tokens` and `limits` are light enough for the command line to import."""
