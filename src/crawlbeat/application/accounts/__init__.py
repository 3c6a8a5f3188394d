"""Users, sign-in, tokens and secrets. Other subjects check permissions through `access`.

Disabling a user also pauses their schedules, through the engine.
"""
