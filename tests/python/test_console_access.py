"""Who gets into the web console of `docket serve`, and what is turned away."""

import http.client
import re
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlencode, urlsplit

import pytest

from office import HANG_SECONDS, wait_for

FORM = {"content-type": "application/x-www-form-urlencoded"}
PAGES = ["", "inbox", "search", "upload", "due", "bank", "suppliers", "periods", "settings"]


class Visitor:
    """Keeps a session's cookie, and follows no redirect."""

    def __init__(self, server):
        self.address, self.headers = urlsplit(server.url).netloc, {}

    def send(self, method, path, body=None, **headers):
        connection = http.client.HTTPConnection(self.address, timeout=HANG_SECONDS)
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        connection.request(method, path, body, FORM | self.headers | named)
        answer = connection.getresponse()
        answer.body = answer.read()
        answer.text = answer.body.decode(errors="replace")
        connection.close()
        return answer

    def get(self, path, **headers):
        return self.send("GET", f"/console/{path}", **headers)

    def post(self, path, form, **headers):
        return self.send("POST", f"/console/{path}", urlencode(form), **headers)

    def sign_in(self, link):
        answer = self.post("sign-in", {"token": link.split("#")[1]})
        if cookie := answer.getheader("set-cookie"):
            self.headers["cookie"] = cookie.split(";")[0]
        return answer


def new_link(docket, server):
    [link] = docket.run("console", "--url", server.url).stdout.splitlines()
    return link


@pytest.fixture
def clerk(docket, server):
    visitor = Visitor(server)
    assert visitor.sign_in(new_link(docket, server)).status == 303
    return visitor


@pytest.fixture
def odd(docket, standins):
    bill = standins.bill("Harbour Print Ltd", net="200.00", printed_total="283.00")
    return docket.file("flyers.pdf", bill, status=None)["record"]


def test_nothing_shows_or_changes_without_a_session(docket, server, odd):
    stranger = Visitor(server)
    assert stranger.send("GET", "/").getheader("location") == "/console/"
    of_the_record = [f"records/{odd}{part}" for part in ("", "/file", "/pages/1", "/viewer")]
    # A link's token is no session.
    for cookie in ["", "docket=guess", f"docket={new_link(docket, server).split('#')[1]}"]:
        for path in PAGES + of_the_record:
            answer = stranger.get(path, cookie=cookie)
            assert answer.status == 401 and "Harbour" not in answer.text, path
    assert stranger.post(f"records/{odd}", {"action": "approve", "revision": 0}).status == 401
    assert "default-src 'none'" in answer.getheader("content-security-policy")
    assert answer.getheader("cache-control") == "no-store"


def test_a_link_works_once_and_is_stored_only_as_a_hash(docket, server):
    link = new_link(docket, server)
    assert re.fullmatch(f"{server.url}/console/sign-in#[0-9a-f]{{64}}", link)
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(lambda _: Visitor(server).sign_in(link), range(8)))
    assert sorted(answer.status for answer in answers) == [303] + [401] * 7

    [cookie] = filter(None, (answer.getheader("set-cookie") for answer in answers))
    assert "HttpOnly" in cookie and "SameSite=Lax" in cookie
    files = [server.log, *(path for path in docket.data.rglob("*") if path.is_file())]
    for secret in [link.split("#")[1], cookie.split(";")[0].split("=")[1]]:
        assert not any(secret.encode() in path.read_bytes() for path in files)


def test_signing_out_and_revoking_end_sessions_and_links(docket, server, clerk):
    other = Visitor(server)
    other.sign_in(new_link(docket, server))
    other.post("sign-out", {})
    assert (other.get("inbox").status, clerk.get("inbox").status) == (401, 200)

    unused = new_link(docket, server)
    docket.run("console", "--revoke")
    assert (clerk.get("inbox").status, other.sign_in(unused).status) == (401, 401)
    assert other.sign_in(new_link(docket, server)).status == 303


def test_other_sites_and_other_names_are_refused(docket, server, clerk, odd):
    approval = (f"records/{odd}", {"action": "approve", "revision": 0})
    for headers in [
        {"sec_fetch_site": "cross-site"},
        {"sec_fetch_site": "same-site"},
        {"origin": "https://elsewhere.example"},
        {"origin": "null"},
    ]:
        assert clerk.post(*approval, **headers).status == 403
    assert clerk.get("inbox", host="elsewhere.example").status == 421
    assert docket.json("show", odd)[0]["status"] == "review"

    # A form that is sent twice decides once.
    assert [clerk.post(*approval, origin=server.url).status for _ in range(2)] == [303, 303]
    assert docket.json("show", odd)[0]["revision"] == 1


def test_behind_tls_the_cookie_is_bound_to_its_host(docket):
    assert "https://" in docket.run("console", "--url", "http://books.example", status=None).stderr
    docket.env["DOCKET_CONSOLE_URL"] = "https://books.example"
    visitor = Visitor(docket.serve())
    visitor.headers["host"] = "books.example"
    link = docket.run("console").stdout.strip()
    assert link.startswith("https://books.example/console/sign-in#")
    cookie = visitor.sign_in(link).getheader("set-cookie")
    assert cookie.startswith("__Host-docket=") and "Secure" in cookie
    assert visitor.get("inbox").status == 200


def test_an_original_is_only_ever_a_download(docket, clerk):
    xml = b'<?xml version="1.0"?><Invoice><script>alert(1)</script></Invoice>'
    record = docket.file("bill.xml", xml, status=None)["record"]
    answer = clerk.get(f"records/{record}/file")
    assert answer.body == xml
    assert answer.getheader("content-type") == "application/octet-stream"
    assert answer.getheader("content-disposition").startswith("attachment")
    assert answer.getheader("content-security-policy") == "sandbox"
    assert "alert(1)" not in clerk.get(f"records/{record}").text


def test_bad_requests_get_a_reason(clerk, odd):
    for path, status in [
        ("records/nonsense", 404),
        (f"records/{odd}/pages/0", 404),
        ("search?period=someday", 422),
        ("?period=someday", 422),
        ("bank?show=odd", 422),
        ("bank/nonsense", 404),
        ("suppliers/nonsense", 404),
        ("periods?close=13", 400),
        ("inbox?page=-1", 200),
    ]:
        assert clerk.get(path).status == status, path
    assert clerk.post(f"records/{odd}", {"action": "approve"}).status == 400
    assert clerk.post("bulk", {"action": "approve"}).status == 422
    assert clerk.post("settings", {"name": "model-url", "value": "x"}).status == 404
    assert clerk.post("upload", {}).status == 400
    part = b'--b\r\nContent-Disposition: form-data; name="file"; filename="a"\r\n\r\nx\r\n'
    kind = "multipart/form-data; boundary=b"
    assert (
        clerk.send("POST", "/console/upload", part * 51 + b"--b--", content_type=kind).status == 413
    )


def test_someone_from_slack_sees_what_they_would_there(docket, slack, standins, odd):
    docket.env.update(slack.env, DOCKET_CONSOLE_URL="http://127.0.0.1:3000")
    server, user = docket.serve(), "U0BOOKS"
    docket.run("settings", "set", "reviewers", "U0SOMEONE")
    shared = server.hear(slack.share({"gas.pdf": standins.bill()}, user=user))
    slack.reply(shared, "Acme")
    server.send(slack.do("command", text="console", user=user))
    [told] = wait_for("the link", lambda: slack.state()["private"].get(user))
    sender = Visitor(server)
    sender.sign_in(re.search("http://127.0.0.1:3000/console/sign-in#[0-9a-f]+", str(told))[0])

    found = sender.get("search").text
    assert "Acme Gas" in found and "Harbour" not in found
    assert all("Harbour" not in sender.get(path).text for path in PAGES)
    for part in ("", "/file", "/pages/1", "/viewer", "/split"):
        assert sender.get(f"records/{odd}{part}").status == 404
    assert sender.post("bulk", {"action": "approve", "seen": f"{odd}.0"}).status == 404
    assert [sender.get(path).status for path in ("suppliers", "periods", "settings")] == [403] * 3

    docket.run("settings", "set", "reviewers", user)
    assert "Harbour" in sender.get("inbox").text
