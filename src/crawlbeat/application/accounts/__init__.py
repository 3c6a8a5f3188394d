"""Users, sign-in, tokens and secrets. Every other subject checks permissions in `access`."""
