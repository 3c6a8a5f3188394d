"""Whether a value that differs is a change or a correction. Start at `verdicts`."""
