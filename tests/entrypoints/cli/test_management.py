import json
from pathlib import Path

URL = "http://127.0.0.1:1/"  # only ever stored
WORKFLOW = "name: listed\nsteps:\n  - {name: products, crawl: {}}\n"


def test_users(cli):
    assert cli("users", "add", "Ana@corp.local", "--admin").row["is_admin"]
    assert cli("users", "add", "ana@corp.local").code == 1
    assert cli("users", "password", "ana@corp.local", input="short\n").code == 2
    assert cli("users", "password", "ana@corp.local", input="correct horse\n").code == 0
    assert [user["has_password"] for user in cli("users", "list").rows] == [False, True]
    assert not cli("users", "disable", "ana@corp.local").row["is_active"]
    assert cli("users", "link", "ana@corp.local").code == 1
    assert cli("users", "enable", "ana@corp.local").row["is_active"]
    link = cli("users", "link", "ana@corp.local", "--url", "https://beat.example/").out
    assert link.startswith("https://beat.example/sign-in/link?token=ey")


def test_tokens(cli):
    cli("users", "add", "ana@corp.local")
    made = cli("token", "--user", "ana@corp.local")
    assert (made.out.count("."), made.out.count("\n"), made.err) == (2, 1, "")
    cli("tokens", "add", "--metrics", "--days", 7)
    first, second = cli("tokens", "list").rows
    assert (first["user"], second["scope"]) == ("ana@corp.local", "metrics")
    cli("tokens", "revoke", first["id"])
    assert cli("tokens", "list").rows == [second]


def test_sellers(cli):
    cli("sellers", "add", URL, "--name", "Fernway", "--var", "code=007", "--var", "a=b=c")
    cli("sellers", "edit", "Fernway", "--name", "Fern", "--var", "new=1", "--unset", "code")
    assert cli("sellers", "show", "Fern").row["vars"] == {"a": "b=c", "new": "1"}
    assert cli("sellers", "delete", URL).code == 0
    assert cli("sellers", "list").rows == []


def test_a_seller_with_items_is_deleted_only_with_purge(cli, shop):
    cli("crawl", shop.url)
    assert cli("sellers", "delete", shop.url).code == 1
    assert cli("sellers", "delete", shop.url, "--purge").code == 0
    assert cli("items").rows == []


def test_import(cli):
    Path("w.yaml").write_text(WORKFLOW)
    Path("s.csv").write_text(f"Name;URL;code\n가게;{URL}a;00731\nB;{URL}b;2\n", "cp949")
    assert "--encoding" in cli("sellers", "import", "s.csv").err
    line = ["sellers", "import", "s.csv", "--encoding=cp949", "--every=6h", "--workflow=w.yaml"]
    assert cli(*line, "--dry-run").row["schedules_created"] == 2
    assert cli("sellers", "list").rows == cli("workflows", "list").rows == []
    assert cli(*line).row["created"] == cli(*line).row["unchanged"] == 2
    assert cli("sellers", "show", "가게").row["vars"] == {"code": "00731"}
    bad = cli("sellers", "import", "-", input=f"name,url\nC,{URL}c\nD,no url\nE,ftp://e\n")
    assert (bad.code, "line 3" in bad.err, "line 4" in bad.err) == (2, True, True)
    assert len(cli("schedules", "list", "--workflow", "listed").rows) == 2


def test_lists_go_past_one_page(cli):
    cli("sellers", "import", "-", input="\n".join(f"{URL}{n}" for n in range(2100)))
    cli("sellers", "list", "-o", "all.txt")
    assert len(Path("all.txt").read_text().splitlines()) == 2101


def test_workflows(cli):
    Path("w.yaml").write_text(WORKFLOW.replace("crawl:", "crawll:"))
    wrong = cli("workflows", "check", "w.yaml")
    assert (wrong.code, "w.yaml: line 3" in wrong.err) == (2, True)
    assert cli("workflows", "check", "-", input=WORKFLOW).code == 0
    added = cli("workflows", "add", "-", input=WORKFLOW).row
    cli("workflows", "show", "listed", "-o", "w.yaml")
    Path("w.yaml").write_text(Path("w.yaml").read_text() + "description: Again\n")
    cli("workflows", "update", "w.yaml")
    shown = cli("workflows", "show", added["id"]).row
    assert (shown["steps"], shown["description"]) == (added["steps"], "Again")
    assert "products" in cli("workflows", "list", "--format", "table").out
    cli("sellers", "add", URL)
    run = cli("workflows", "run", "listed", "--seller", URL).row
    assert cli("runs", "cancel", run["id"]).row["status"] == "cancelled"
    cli("workflows", "delete", "listed")
    assert cli("workflows", "list").rows == []
    assert "steps" in json.loads(cli("workflows", "schema").out)["properties"]


def test_a_run_that_is_waited_for_writes_its_export(cli, shop, monkeypatch):
    monkeypatch.setenv("CRAWLBEAT_ALLOW_NETWORKS", "127.0.0.1")
    export = "  - {name: file, needs: [products], export: {what: items, format: csv}}\n"
    assert cli("workflows", "add", "-", input=WORKFLOW + export).row
    cli("sellers", "add", shop.url)
    run = cli("workflows", "run", "listed", "--seller", shop.url, "--wait").row
    assert run["status"] == "completed"
    cli("exports", "get", cli("exports", "list", "--run", run["id"]).row["id"], "-o", "got.csv")
    assert Path("got.csv").read_text().count("\n") == 6


def test_schedules(cli):
    def schedules(line):
        return cli("schedules", *line.split())

    cli("sellers", "add", URL, "--name", "Fernway")
    added = schedules(
        "add --seller Fernway --every 1d --name daily --start 2020-01-01 --jitter 5m --max-runs 9 "
        "--overlap queue --no-coalesce --exclude 2999-12-25 --timeout 1h --grace 0"
    ).row
    wanted = {"jitter_seconds": 300, "max_runs": 9, "overlap": "queue", "coalesce": False}
    wanted |= {"excluded_dates": ["2999-12-25"], "run_timeout_seconds": 3600}
    assert (wanted | {"misfire_grace_time": 0}).items() <= added.items()
    edited = schedules("edit daily --max-runs none --exclude none").row
    assert (wanted | {"max_runs": None, "excluded_dates": []}).items() <= edited.items()
    assert len(schedules("show Fernway").row["firings"]) == 5
    assert schedules("pause daily").row["state"] == "paused"
    assert schedules("trigger daily").code == 1
    assert schedules("list --active").rows == []
    assert schedules("resume daily").row["state"] == "active"
    assert schedules("trigger daily").row["origin"] == "manual"
    assert len(schedules("backfill daily --start 2020-02-01 --end 2020-02-03").rows) == 3
    assert len(schedules("history daily").rows) == 4
    assert len(schedules("history daily --limit 2").rows) == 2
    assert cli("schedules", "edit", "daily", "--cron", "0 9 * * *").row["interval_days"] is None
    assert schedules("delete daily").code == 0
    assert schedules("list").rows == []
    assert schedules(f"delete {added['id']} --hard").code == 0


def test_hosts(cli):
    cli("hosts", "set", "https://market.example/a", "--rate", 10)
    cli("hosts", "set", "market.example", "--connections", 3)
    host = cli("hosts", "list").row
    assert (host["name"], host["rate"], host["connections"]) == ("market.example", 10, 3)
    assert cli("hosts", "set", "market.example", "--reset").row["is_default"]


def test_status_fails_while_something_is_wrong(cli):
    done = cli("status", "--format", "table")
    assert (done.code, "No worker is running" in done.out) == (1, True)
    assert json.loads(cli("status").out)["ok"] is False


def test_a_secret_reaches_the_shop_and_no_output(cli, shop):
    cli("secrets", "set", "key", input="hunter2\n")
    listed = cli("secrets", "list")
    assert (listed.row["name"], "hunter2" in listed.out) == ("key", False)
    Path("w.yaml").write_text(WORKFLOW.replace("{}", '{headers: {X-Key: "{secrets.key}"}}'))
    assert cli("extract", f"{shop.url}products/SKU-0001", "--workflow", "w.yaml").row
    assert shop.requests[-1].headers["X-Key"] == "hunter2"
    cli("secrets", "delete", "key")
    assert cli("secrets", "list").rows == []


def test_channels_and_alerts(cli, shop, monkeypatch):
    monkeypatch.setenv("CRAWLBEAT_ALLOW_NETWORKS", "127.0.0.1")
    shop.pages |= {"/hook": 204, "/gone": 404}
    secret = cli("channels", "add", "erp", "-", input=f"{shop.url}hook\n").row["signing_secret"]
    assert cli("channels", "test", "erp").code == 0
    assert shop.requests[-1].headers["webhook-signature"]
    assert cli("channels", "rotate", "erp").out.strip() not in ("", secret)
    cli("channels", "edit", "erp", "--url", f"{shop.url}gone")
    assert cli("channels", "test", "erp").code == 1
    assert cli("channels", "list").row["state"] == "failing"
    rule = cli("alerts", "add", "erp", "--min-drop", 10, "--digest", "8:30", "--no-broken").row
    assert (rule["min_drop_percent"], rule["digest_at"], rule["on_broken"]) == (10, "08:30", False)
    cli("alerts", "delete", rule["id"])
    assert cli("alerts", "list").rows == cli("channels", "deliveries", "erp").rows == []
    cli("channels", "delete", "erp")
    assert cli("channels", "list").rows == []


def test_watching_twice_with_notify_makes_one_rule(cli, shop):
    line = ["watch", shop.url, "--every", "1h", "--notify", f"{shop.url}hook"]
    assert "whsec_" in cli(*line).err
    assert "whsec_" not in cli(*line).err
    assert cli("alerts", "list").row["seller"] == shop.url


def test_a_waiting_task_shows_in_the_outbox_and_on_its_schedule(cli):
    cli("sellers", "add", "https://shop.example", "--name", "Acme")
    cli("schedules", "add", "--seller", "Acme", "--every", "6h")
    assert cli("tasks", "outbox").rows == []
    assert cli("schedules", "show", "Acme").row["has_unfinished_tasks"] is False

    run = cli("schedules", "trigger", "Acme").row["id"]
    message = cli("tasks", "outbox").row
    task = cli("tasks", "show", message["task_id"]).row
    assert task["outbox"] == message
    assert (message["status"], message["idempotency_key"]) == ("PENDING", task["idempotency_key"])
    assert "outbox.status" in cli("tasks", "show", task["id"], "--format", "table").out
    assert cli("schedules", "show", "Acme").row["has_unfinished_tasks"] is True

    cli("runs", "cancel", run)
    assert cli("tasks", "outbox").rows == []
    assert cli("tasks", "show", task["id"]).row["outbox"]["status"] == "COMPLETED"
    assert cli("schedules", "show", "Acme").row["has_unfinished_tasks"] is False
