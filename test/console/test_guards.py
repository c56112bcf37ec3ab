"""Each refusal. The other site is a page that the test serves on loopback."""

import threading
from functools import partial
from http.client import HTTPConnection
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest

from trust_planner.console.operator import watcher_link
from trust_planner.errors import InputError


@pytest.fixture
def other_site(tmp_path):
    (folder := tmp_path / "site").mkdir()
    (folder / "index.html").write_text("<!DOCTYPE html><title>Another site</title>")
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


def status(link, body=None, **headers):
    connection = HTTPConnection("127.0.0.1", urlsplit(link).port)
    headers["Content-Type"] = "application/x-www-form-urlencoded"
    connection.request("POST" if body else "GET", urlsplit(link).path, body, headers)
    with connection.getresponse() as response:
        return response.status


def test_each_page_needs_its_own_token(page, console, people, rescue):
    people.watch("ana-and-no-other", rescue, rescue.plan())
    site = console()
    token, other = (site.links.token("watcher", person) for person in ("ben", "ana-and-no-other"))
    forged = f"{other.partition('.')[0]}.{token.partition('.')[2]}"
    paths = [f"operator/{token}{path}" for path in ("", "/errand", "/trends", "/briefing", "/link")]
    paths += ["", "operator/é", f"watch/{forged}", f"watch/{forged}/records.json"]
    for path in (*paths, "watch/ana-and-no-other", f"participant/{token}", f"study/{token}"):
        assert page.goto(f"{site.address}/{path}").status == 403, path
        assert "link" in page.locator("#reply-text").inner_text()
        assert "ana-and-no-other" not in page.content()


def test_another_site_can_neither_read_nor_send(page, console, people, rescue, other_site):
    """Even with the link, and from the same host."""
    people.watch("ana", rescue, rescue.plan())
    link = watcher_link(console(), "ana")
    page.goto(other_site)
    assert page.evaluate("link => fetch(link).then(it => it.text(), () => null)", link) is None
    send = "link => fetch(link, {method: 'POST', mode: 'no-cors', "
    page.evaluate(send + "body: new URLSearchParams('tap=forget')}).catch(() => null)", link)
    form = f'<form method=post action="{link}"><button name=tap value=forget>Go</button></form>'
    page.set_content(f'<iframe src="{link}"></iframe>{form}')
    assert "Forget me" not in page.frames[1].content()
    with page.expect_response(lambda response: response.request.method == "POST") as sent:
        page.get_by_role("button").click()
    assert sent.value.status == 403
    page.wait_for_url(link)
    assert people.names() == ["ana"]
    page.goto(other_site)
    page.set_content(f'<a href="{link}">A link may be followed</a>')
    page.get_by_role("link").click()
    page.get_by_text("Forget me", exact=True).wait_for()


def test_wrong_names_origins_and_forms_are_refused(console, people, rescue):
    plan_id = people.follow("ana", rescue, rescue.plan())
    link = watcher_link(console(), "ana")
    assert status(link) == status(link, Host="localhost") == 200
    assert status(link, Host="other.invalid") == 403
    for origin in ("null", "http://other.invalid"):
        assert status(link, "tap=forget", Origin=origin) == 403
    for form in (
        "tap=dance",
        "tap=surprise&plan=none&step=1",
        f"tap=surprise&plan={plan_id}&step={10**30}",
        f"tap=expected&plan={plan_id}&step=1&action=(fly)",
        f"tap=expected&plan={plan_id}&step=1&action=",
        "tap=knew&feature=none&answer=yes&turn=0",
    ):
        assert status(link, form) == 400, form
    assert status(link, "tap=why", **{"Content-Length": "1000000"}) == 413
    assert people.names() == []


def test_a_named_address_is_let_in(console):
    port = urlsplit(console().address).port
    site = console(port=port, url="https://robot.invalid/")
    link = f"http://127.0.0.1:{port}{urlsplit(watcher_link(site, 'ana')).path}"
    assert status(link, "tap=forget", Host="robot.invalid", Origin="https://robot.invalid") == 200
    with pytest.raises(InputError, match="no path"):
        console(url="https://robot.invalid/console")
