"""The path of a task through a broker. The rest of the engine works without it."""
