"""Pages for alert channels and their rules."""

from starlette.responses import Response

from crawlbeat.application.alerts import alert_rules, channels
from crawlbeat.application.alerts.views import NewChannel
from crawlbeat.application.catalogue import queries
from crawlbeat.bootstrap import channel_kit
from crawlbeat.entrypoints.dashboard.request import DashboardRequest
from crawlbeat.entrypoints.dashboard.routing import Pages

pages = Pages()


@pages.get("/channels")
def list_channels(request: DashboardRequest) -> Response:
    return request.render(
        "channels.html", channels=request.read(channels.list_channels, **request.paging())
    )


@pages.post("/channels", form=list_channels)
def create_channel(request: DashboardRequest) -> Response:
    kit = channel_kit(request.settings)
    return _saved(
        request,
        request.write(channels.create_channel, kit, request.text("name"), request.text("url")),
    )


@pages.get("/channels/{ref}")
def show_channel(
    request: DashboardRequest, ref: str, signing_secret: str | None = None
) -> Response:
    return request.render(
        "channel.html",
        channel=request.read(channels.read_channel, ref),
        rules=request.read(alert_rules.list_rules, channel=ref, **request.paging()),
        deliveries=request.read(channels.list_deliveries, 10, channel=ref)["items"],
        sellers=request.read(queries.seller_names),
        signing_secret=signing_secret,
    )


@pages.get("/channels/{ref}/edit")
def edit_form(request: DashboardRequest, ref: str) -> Response:
    return request.render("channel_edit.html", channel=request.read(channels.read_channel, ref))


@pages.post("/channels/{ref}/edit", form=edit_form)
def edit_channel(request: DashboardRequest, ref: str) -> Response:
    kit, name, url = (
        channel_kit(request.settings),
        request.text("name"),
        request.text("url") or None,
    )
    return _saved(request, request.write(channels.update_channel, kit, ref, name, url))


@pages.post("/channels/{ref}/rotate")
def rotate_secret(request: DashboardRequest, ref: str) -> Response:
    return _saved(
        request, request.write(channels.rotate_signing_secret, channel_kit(request.settings), ref)
    )


@pages.post("/channels/{ref}/test")
def send_test(request: DashboardRequest, ref: str) -> Response:
    trial = channels.send_test(request.store, request.user, channel_kit(request.settings), ref)
    if trial["delivered"]:
        return request.redirect_back("The test message was delivered.")
    return request.redirect_back("The test message was not delivered.", "bad")


@pages.post("/channels/{ref}/delete")
def delete_channel(request: DashboardRequest, ref: str) -> Response:
    request.write(channels.delete_channel, ref)
    return request.redirect("/channels", "The channel is deleted.")


@pages.post("/channels/{ref}", form=show_channel)
def add_rule(request: DashboardRequest, ref: str) -> Response:
    about = request.text("about")
    rule = request.write(
        alert_rules.create_rule,
        ref,
        request.text("seller") or None,
        [] if about in ("", "nothing") else [about],
        request.number("min_drop_percent"),
        request.number("price_below"),
        request.text("digest_at") or None,
        request.zone.key,
        on_changes=about != "nothing",
        on_broken=bool(request.text("on_broken")),
    )
    return request.redirect(f"/channels/{rule['channel_id']}", "The rule is added.")


@pages.post("/rules/{ref}/delete")
def delete_rule(request: DashboardRequest, ref: str) -> Response:
    request.write(alert_rules.delete_rule, ref)
    return request.redirect_back("The rule is deleted.")


def _saved(request: DashboardRequest, channel: NewChannel) -> Response:
    path = f"/channels/{channel['id']}"
    if not channel["signing_secret"]:
        return request.redirect(path, "Saved.")
    request.render_as(path)
    return show_channel(request, channel["id"], channel["signing_secret"])
