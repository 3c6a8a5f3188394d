"""Creates, lists and controls schedules, which the engine fires.

It may start and cancel their runs, and create the sellers and workflows that they need.
"""
