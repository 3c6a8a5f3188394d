"""Which changes and failures are sent to whom, and in which words. It sends nothing."""
