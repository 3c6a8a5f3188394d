"""The `workflows` commands."""

import json
from typing import Annotated

import typer

from crawlbeat.domain.common.text import counted
from crawlbeat.entrypoints.cli import use_cases
from crawlbeat.entrypoints.cli.app import group
from crawlbeat.entrypoints.cli.commands.crawl import report_ending, work_on
from crawlbeat.entrypoints.cli.commands.runs import print_run
from crawlbeat.entrypoints.cli.database import database
from crawlbeat.entrypoints.cli.options import Seller, argument, read_workflow, text_option
from crawlbeat.entrypoints.cli.output import File, Format, Output, checked_file, writing
from crawlbeat.entrypoints.cli.terminal import say
from crawlbeat.entrypoints.logs import printable

app = group(
    """Check, store and run workflows.

    \b
    Examples:
      crawlbeat workflows check recipe.yaml
      crawlbeat workflows add recipe.yaml
      crawlbeat workflows run html-shop --seller Fernway --wait
    """
)

Ref = Annotated[str, argument("WORKFLOW", "Its name or id.")]
Source = Annotated[str, argument("FILE", "YAML or JSON; - is standard input.")]


@app.command()
def add(file: Source, format: Format = None, output: File = None) -> None:
    """Store a new workflow from a file."""
    workflow, out = read_workflow(file), Output(format, output)
    with database() as db:
        stored = db.write(use_cases.workflows.create_workflow, workflow, db.functions())
    out.done(f"Added {workflow.name}.", stored)


@app.command()
def update(
    file: Source,
    workflow: Annotated[
        str | None, text_option("NAME", "The one to replace, if the file renames it.")
    ] = None,
    format: Format = None,
    output: File = None,
) -> None:
    """Replace the workflow that the file names. Runs under way keep the old one."""
    new, out = read_workflow(file), Output(format, output)
    with database() as db:
        stored = db.write(
            use_cases.workflows.update_workflow, workflow or new.name, new, db.functions()
        )
    out.done(f"Saved {new.name}.", stored)


@app.command()
def check(file: Source) -> None:
    """List a file's mistakes by line, and store nothing."""
    from crawlbeat.bootstrap import known_functions
    from crawlbeat.settings import load_settings

    workflow = read_workflow(file)
    use_cases.workflows.check_workflow(workflow, known_functions(load_settings()))
    say(f"{workflow.name} is fine, and has {counted(len(workflow.steps), 'step')}.")


@app.command("list")
def list_(format: Format = None, output: File = None) -> None:
    """List the workflows."""
    out = Output(format, output)
    with database() as db:
        rows = db.listed(use_cases.workflows.list_workflows)
        if out.format == "table":
            rows = ({**row, "steps": [step["name"] for step in row["steps"]]} for row in rows)
        out.rows(rows, ("name", "steps", "updated_at", "description"), "No workflows.")


@app.command()
def show(workflow: Ref, format: Format = None, output: File = None) -> None:
    """Show a workflow: as YAML on a terminal, and with -o FILE.yaml."""
    from crawlbeat.adapters.files.workflows.document import to_yaml

    out = Output(format, output)
    with database() as db:
        if out.format == "table" or (output and output.suffix.lower() in (".yaml", ".yml")):
            text = to_yaml(db.read(use_cases.workflows.read_definition, workflow))
            with writing(checked_file(output)) as file:
                file.write((text if output else printable(text)).encode())
        else:
            out.record(db.read(use_cases.workflows.read_workflow, workflow))


@app.command()
def run(
    workflow: Ref,
    seller: Seller = None,
    wait: Annotated[
        bool, typer.Option("--wait", help="Work on it here until it ends; no server is needed.")
    ] = False,
    format: Format = None,
    output: File = None,
) -> None:
    """Run a workflow now."""
    out = Output(format, output)
    with database() as db:
        started = db.write(use_cases.workflows.run_workflow, workflow, seller)
        if not wait:
            out.done(f"Started run {started['id']}.", started)
            db.warn_if_no_server()
            return
        ended = work_on(
            db, db.read(use_cases.access.run, started["id"]), "a server goes on from here"
        )
        print_run(db, db.read(use_cases.runs.read_run, ended.uuid), out)
        report_ending(ended)


@app.command()
def delete(workflow: Ref) -> None:
    """Delete a workflow that has no schedules. Catalogues stay."""
    with database() as db:
        db.write(use_cases.workflows.delete_workflow, workflow)
    say("Deleted.")


@app.command()
def schema(output: File = None) -> None:
    """Print the JSON Schema of workflow files, for editors."""
    from crawlbeat.adapters.files.workflows.document import workflow_schema

    with writing(checked_file(output)) as file:
        file.write(json.dumps(workflow_schema(), indent=2).encode() + b"\n")
