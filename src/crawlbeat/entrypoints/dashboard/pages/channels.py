"""Alert channels and their rules."""

from starlette.responses import Response

from crawlbeat.application.alerts import alert_rules, channels
from crawlbeat.application.alerts.views import NewChannel
from crawlbeat.application.catalogue import queries
from crawlbeat.bootstrap import channel_kit
from crawlbeat.entrypoints.dashboard.request import DashboardRequest
from crawlbeat.entrypoints.dashboard.routing import Pages

pages = Pages()


@pages.get("/channels")
def list_channels(visit: DashboardRequest) -> Response:
    return visit.page(
        "channels.html", channels=visit.read(channels.list_channels, **visit.paging())
    )


@pages.post("/channels", form=list_channels)
def create_channel(visit: DashboardRequest) -> Response:
    kit = channel_kit(visit.settings)
    return _saved(
        visit, visit.write(channels.create_channel, kit, visit.text("name"), visit.text("url"))
    )


@pages.get("/channels/{ref}")
def show_channel(visit: DashboardRequest, ref: str, signing_secret: str | None = None) -> Response:
    return visit.page(
        "channel.html",
        channel=visit.read(channels.read_channel, ref),
        rules=visit.read(alert_rules.list_rules, channel=ref, **visit.paging()),
        deliveries=visit.read(channels.list_deliveries, 10, channel=ref)["items"],
        sellers=visit.read(queries.seller_names),
        signing_secret=signing_secret,
    )


@pages.get("/channels/{ref}/edit")
def edit_form(visit: DashboardRequest, ref: str) -> Response:
    return visit.page("channel_edit.html", channel=visit.read(channels.read_channel, ref))


@pages.post("/channels/{ref}/edit", form=edit_form)
def edit_channel(visit: DashboardRequest, ref: str) -> Response:
    kit, name, url = channel_kit(visit.settings), visit.text("name"), visit.text("url") or None
    return _saved(visit, visit.write(channels.update_channel, kit, ref, name, url))


@pages.post("/channels/{ref}/rotate")
def rotate_secret(visit: DashboardRequest, ref: str) -> Response:
    return _saved(
        visit, visit.write(channels.rotate_signing_secret, channel_kit(visit.settings), ref)
    )


@pages.post("/channels/{ref}/test")
def send_test(visit: DashboardRequest, ref: str) -> Response:
    trial = channels.send_test(visit.store, visit.user, channel_kit(visit.settings), ref)
    if trial["delivered"]:
        return visit.back("The test message was delivered.")
    return visit.back("The test message was not delivered.", "bad")


@pages.post("/channels/{ref}/delete")
def delete_channel(visit: DashboardRequest, ref: str) -> Response:
    visit.write(channels.delete_channel, ref)
    return visit.go("/channels", "The channel is deleted.")


@pages.post("/channels/{ref}", form=show_channel)
def add_rule(visit: DashboardRequest, ref: str) -> Response:
    about = visit.text("about")
    rule = visit.write(
        alert_rules.create_rule,
        ref,
        visit.text("seller") or None,
        [] if about in ("", "nothing") else [about],
        visit.number("min_drop_percent"),
        visit.number("price_below"),
        visit.text("digest_at") or None,
        visit.zone.key,
        on_changes=about != "nothing",
        on_broken=bool(visit.text("on_broken")),
    )
    return visit.go(f"/channels/{rule['channel_id']}", "The rule is added.")


@pages.post("/rules/{ref}/delete")
def delete_rule(visit: DashboardRequest, ref: str) -> Response:
    visit.write(alert_rules.delete_rule, ref)
    return visit.back("The rule is deleted.")


def _saved(visit: DashboardRequest, channel: NewChannel) -> Response:
    path = f"/channels/{channel['id']}"
    if not channel["signing_secret"]:
        return visit.go(path, "Saved.")
    visit.carry_on_at(path)
    return show_channel(visit, channel["id"], channel["signing_secret"])
