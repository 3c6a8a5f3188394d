"""The tables of workflows and exported files. It writes no others."""
