"""Workflow definitions, recipes, templates and exported files.

It runs nothing and reads no file; `adapters.files` parses the documents.
"""
