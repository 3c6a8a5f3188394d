"""The `users` commands."""

from typing import Annotated

import typer

from crawlbeat.domain.accounts.users import checked_email, checked_password
from crawlbeat.entrypoints.cli import use_cases
from crawlbeat.entrypoints.cli.app import group
from crawlbeat.entrypoints.cli.database import database
from crawlbeat.entrypoints.cli.options import argument, read_hidden, text_option
from crawlbeat.entrypoints.cli.output import File, Format, Output
from crawlbeat.entrypoints.cli.terminal import say

app = group(
    """Add and disable users, and let them in.

    \b
    Examples:
      crawlbeat users add analyst@example.com
      crawlbeat users link analyst@example.com
      crawlbeat users password analyst@example.com < password.txt
    """
)

Email = Annotated[str, argument("EMAIL", "The user's address.")]
Whose = Annotated[str | None, argument("EMAIL", "The user's address; else the first admin.")]


@app.command()
def add(
    email: Email,
    admin: Annotated[bool, typer.Option("--admin", help="Let them manage everything.")] = False,
    format: Format = None,
    output: File = None,
) -> None:
    """Add a user, who has no password yet."""
    email, out = checked_email(email), Output(format, output)
    with database() as db:
        user = db.write(use_cases.users.add_user, email, admin)
    out.done(f"Added {email}. For a sign-in link: crawlbeat users link {email}", user)


@app.command("list")
def list_(format: Format = None, output: File = None) -> None:
    """List the users."""
    out, columns = Output(format, output), ("email", "is_admin", "is_active", "has_password")
    with database() as db:
        out.rows(db.listed(use_cases.users.list_users), (*columns, "created_at"))


@app.command()
def disable(email: Email, format: Format = None, output: File = None) -> None:
    """End a user's tokens and sessions, and pause their schedules."""
    out = Output(format, output)
    with database() as db:
        user = db.write(use_cases.users.disable_user, email)
    out.done(f"Disabled {user['email']}.", user)


@app.command()
def enable(email: Email, format: Format = None, output: File = None) -> None:
    """Let a disabled user in again."""
    out = Output(format, output)
    with database() as db:
        user = db.write(use_cases.users.enable_user, email)
    out.done(f"Enabled {user['email']}. Their schedules stay paused until resumed.", user)


@app.command()
def password(email: Whose = None) -> None:
    """Set a password, typed at a prompt or read from standard input."""
    from crawlbeat.adapters.credentials import Argon2Passwords

    typed = checked_password(read_hidden("Password", twice=True))
    with database() as db:
        use_cases.sign_in.change_password(db.store, db.admin, Argon2Passwords(), email, typed)
    say("The password is set.")


@app.command()
def link(
    email: Whose = None,
    url: Annotated[
        str | None,
        text_option("URL", "The server's; else CRAWLBEAT_PUBLIC_URL, or port 8000 here.", "--url"),
    ] = None,
) -> None:
    """Print a link that signs in once, within a day."""
    from crawlbeat.entrypoints.serving import DEFAULT_HOST, DEFAULT_PORT, sign_in_link

    with database() as db:
        token = db.write(use_cases.tokens.create_link, db.signer(), email)
    address = url or db.settings.public_url or f"http://{DEFAULT_HOST}:{DEFAULT_PORT}"
    print(sign_in_link(address, token))
