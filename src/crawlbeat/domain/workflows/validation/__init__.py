"""Finds the mistakes in a workflow. It reads definitions and changes nothing."""
