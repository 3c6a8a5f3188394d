"""Stores and starts workflows, and serves their exported files. `steps` has the step handlers.

It may create a workflow's seller, and cancels the runs of a deleted workflow.
"""
