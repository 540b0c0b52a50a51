"""pnacl-serve as a command and as a server, with no browser."""
import http.client
import json
import os
import re
import signal
import socket
import struct
import subprocess
import sys
from pathlib import Path

import pytest
import websocket

from benchmarks.browser import eventually
from harness import tool

TAG = re.compile(rb'<script src="/\.pnacl/plugin\.js\?([0-9a-f]+)"></script>')


def get(server, path, method="GET", **headers):
    connection = http.client.HTTPConnection(server.host)
    connection.request(method, path, headers={name.replace("_", "-"): value.format(port=server.port)
                                              for name, value in headers.items()})
    response = connection.getresponse()
    response.body = response.read()
    connection.close()
    return response


@pytest.mark.parametrize("headers, status", [
    ({}, 200), ({"Host": "localhost:{port}"}, 200),
    ({"Origin": "http://127.0.0.1:{port}", "Sec_Fetch_Site": "same-origin"}, 200),
    ({"Host": "other.invalid:{port}"}, 403), ({"Host": "127.0.0.1.invalid:{port}"}, 403),
    ({"Host": "127.0.0.1"}, 403), ({"Host": ""}, 403), ({"Origin": "http://other.invalid"}, 403),
    ({"Origin": "null"}, 403), ({"Origin": "http://127.0.0.1:{port}0"}, 403),
    ({"Sec_Fetch_Site": "cross-site"}, 403), ({"Sec_Fetch_Site": "same-site"}, 403),
    ({"Service_Worker": "script"}, 403)])
def test_only_its_own_pages_are_answered(server, headers, status):
    for path in "/module.nmf", "/.pnacl/plugin.js":
        assert get(server, path, **headers).status == status


@pytest.mark.parametrize("method, path, status", [
    ("GET", "/.pnacl/instance", 403), ("POST", "/.pnacl/reply", 403), ("PUT", "/module.nmf", 405),
    ("POST", "/module.nmf", 405), ("DELETE", "/module.nmf", 405)])
def test_nothing_is_started_or_changed_by_a_stranger(server, method, path, status):
    assert get(server, path, method).status == status


def test_it_listens_only_on_the_loopback_address(server):
    rows = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()]
    listening = [row[1] for row in rows if row[3] == "0A" and row[1].endswith(f"{server.port:04X}")]
    assert listening == [f"0100007F:{server.port:04X}"]


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as another user")
@pytest.mark.parametrize("options, status", [([], b"403"), (["--any-user"], b"200")])
def test_another_user_of_the_machine_is_refused(serve, own_site, options, status):
    client = """if 1:
        import encodings.idna, os, socket, sys
        os.setuid(65534)
        link = socket.create_connection(("127.0.0.1", sys.argv[1]))
        link.send(f"HEAD / HTTP/1.1\\r\\nHost: localhost:{sys.argv[1]}\\r\\n\\r\\n".encode())
        print(link.recv(99).split()[1].decode(), end="")"""
    with serve(own_site, *options) as server:
        assert subprocess.check_output([sys.executable, "-c", client, str(server.port)]) == status


def test_no_path_or_link_leads_out(serve, own_site):
    Path("secret").write_text("secret")
    Path("site2").mkdir()
    Path("site2/index.html").write_text("secret")
    (own_site / ".git").mkdir()
    (own_site / ".git/config").write_text("secret")
    (own_site / "folder").mkdir()
    os.mkfifo(own_site / "pipe")
    links = {"relative": "../secret", "absolute": Path("secret").resolve(), "up": "..",
             "sibling": "../site2", "hidden": ".git/config", "loop": "loop",
             "folder/index.html": "../../secret", "inside": own_site / "module.nmf"}
    for name, target in links.items():
        (own_site / name).symlink_to(target)
    with serve(own_site) as server:
        for path in ["/../secret", "/%2e%2e/secret", "/..%2fsecret", "/folder/../../secret",
                     "/%252e%252e/secret", "/relative", "/absolute", "/up/secret", "/up/",
                     "/sibling/", "/hidden", "/loop", "/.git/config", "/%2egit/config", "/pipe",
                     "/RELATIVE", "/UP/SECRET", "/.GIT/config", "/site/../secret", "/site2/",
                     "/folder/x?/../../../secret", "/module.nmf%00", "/folder/index.html",
                     "/" + 5000 * "a"]:
            assert get(server, path).status == 404, path
        assert b"secret" not in get(server, "/folder/").body
        assert get(server, "/inside").body == (own_site / "module.nmf").read_bytes()


@pytest.mark.parametrize("before, after", [
    ("", "<p>"), ("", ""), ("\ufeff", "text"), ("<!DOCTYPE html>\r\n", "<title>"),
    ("<?xml version='1.0'?>\n<!-- <html> -- > --><!doctype html><HTML a='>'>\n<!----> <Head b>",
     ""),
    ("<html lang=en>", "<header>"), ("<!-->", "<body>"), ("", "<!-- never closed"),
    ("", "<html a='never closed>")])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_the_script_comes_first_and_nothing_else_changes(server, site, before, after, encoding):
    before = before.lstrip("\ufeff") if encoding == "utf-16" else before
    (site / "first.html").write_bytes((before + after).encode(encoding))
    page = get(server, "/first.html").body.decode(encoding).encode()
    assert TAG.sub(b"|", page).decode() == f"{before}|{after}"


@pytest.mark.parametrize("header, status, body, span", [
    ("bytes=2-4", 206, b"234", "2-4"), ("bytes=7-", 206, b"789", "7-9"),
    ("bytes=-2", 206, b"89", "8-9"), ("bytes=8-99999999999999999999", 206, b"89", "8-9"),
    ("bytes=10-", 416, b"", "*"), ("bytes=-0", 416, b"", "*"),
    ("bytes=4-2", 200, b"0123456789", None), ("bytes=1-2,4-5", 200, b"0123456789", None)])
def test_ranges(server, site, header, status, body, span):
    (site / "digits").write_text("0123456789")
    response = get(server, "/digits", Range=header)
    assert (response.status, response.body) == (status, body)
    assert response.getheader("Content-Range") == (span and f"bytes {span}/10")
    assert response.getheader("Cache-Control") == "no-store"


@pytest.mark.parametrize("name, url, kind", [
    ("Data/Level.JS", "/data//LEVEL.js", "javascript"), ("app.js", "/site/app.js", "javascript"),
    ("app.css?v=a b", "/app.css?v=a%20b", "text/css"), ("about.html", "/about?x", "text/html"),
    ("play.php?id=1.html", "/play.php?id=1", "text/html"), ("INDEX.HTM", "/", "text/html")])
def test_a_file_is_found_as_it_was_saved(serve, own_site, name, url, kind):
    (own_site / name).parent.mkdir(exist_ok=True)
    (own_site / name).write_text("wanted")
    with serve(own_site) as server:
        response = get(server, url)
    assert TAG.sub(b"", response.body) == b"wanted" and kind in response.getheader("Content-Type")


def test_the_exact_name_comes_first(serve, own_site):
    for name in "A/x", "a/X", "b", "b?1":
        (own_site / name).parent.mkdir(exist_ok=True)
        (own_site / name).write_text(name)
    with serve(own_site) as server:
        assert [get(server, url).body for url in ["/A/X", "/a/x", "/b?1"]] == [b"A/x", b"a/X", b"b"]


@pytest.mark.parametrize("name, text, is_page", [
    ("play.php", "\ufeff<!-- a --> <!DOCTYPE html><p>", True), ("play", "<HTML>", True),
    ("play.txt", "<html>", False), ("notes", "see <!doctype html>", False), ("empty", "", False)])
def test_a_page_with_an_odd_name_is_known_by_its_start(server, site, name, text, is_page):
    (site / name).write_text(text)
    assert bool(TAG.search(get(server, "/" + name).body)) == is_page


def test_folders(serve, own_site):
    for name in ["a b/index.htm", "list/<i>&.html", "list/x.pexe", "list/.hidden", "list/sub/y"]:
        (own_site / name).parent.mkdir(exist_ok=True)
        (own_site / name).write_text("page")
    with serve(own_site) as server:
        assert get(server, "//a%20b?q=1").getheader("Location") == "./a%20b/?q=1"
        assert TAG.sub(b"", get(server, "/a%20b/").body) == b"page"
        assert get(server, "/a%20b/", "HEAD").body == b""
        assert re.findall(r'href="(.*)">(.*)</a>', get(server, "/list/").body.decode()) == [
            ("%3ci%3e%26.html", "&#60;i&#62;&#38;.html"), ("sub/", "sub/"),
            ("?pnacl-module=x.pexe", "x.pexe")]
        assert b'data-module="%22%3e"' in get(server, "/list/?pnacl-module=%22>").body
    with serve(own_site / "list/<i>&.html") as server:
        assert server.url.endswith("/%3ci%3e%26.html")


def start_instance(server, site):
    (site / "id.html").touch()
    site_id = TAG.search(get(server, "/id.html").body)[1].decode()
    link = websocket.create_connection(f"ws://{server.host}/.pnacl/instance?site={site_id}",
                                       timeout=120, http_no_proxy=["127.0.0.1"])
    link.recv()
    link.send('{"kind": "start", "attributes": [1, "=", "a"], "view": {"width": 1e99}}')
    link.send_binary((site / "module.pexe").read_bytes())
    while link.recv() != b"\4":
        continue
    return link


def packet(data):
    return struct.pack("<I", len(data)) + data


@pytest.mark.parametrize("sent, reason", [
    (packet(b""), "cut short"), (packet(b"\x63"), "no kind 99"), (packet(b"\1\6"), "no type 6"),
    (packet(b"\1\5\xff\xff\xff\xff"), "cut short"), (packet(b"\1\5\1\0\0\0\xff"), "not UTF-8"),
    (packet(b"\1\x08\1\0\0\0\1\1"), "key is not a string"),
    (packet(b"\1" + 9999 * b"\7\1\0\0\0"), "nested more than"),
    (packet(b"\3" + 2 * b"\3\0\0\0\0"), "answers no request"), (b"\xff\xff\xff\xff", "too many")],
    ids=lambda value: value if isinstance(value, str) else "")
def test_a_bad_packet_ends_only_its_instance(server, site, sent, reason):
    link = start_instance(server, site)
    link.send('{"kind": "mousedown", "x": "far", "button": 1e300}')
    link.send_binary(sent)
    while not isinstance(answer := link.recv(), str):
        continue
    link.close()
    assert reason in json.loads(answer)["reason"]


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_the_instances_end_with_the_server(serve, own_site, ending):
    with serve(own_site) as server:
        link = start_instance(server, own_site)
        [sandbox] = server.sandboxes()
        server.process.send_signal(ending)
        link.shutdown()
        assert server.process.wait() == (0 if ending == signal.SIGINT else -ending)
    status = Path(f"/proc/{sandbox}/stat")
    eventually(lambda: not status.exists() or ") Z " in status.read_text())


def test_open_starts_the_browser(serve, own_site):
    Path("browser").write_text('#!/bin/sh\necho "$1" >part && mv part opened\n')
    Path("browser").chmod(0o755)
    with serve(own_site, "--open", BROWSER="./browser") as server:
        eventually(Path("opened").exists)
        assert Path("opened").read_text() == server.url + "\n"


def test_no_page_is_served_from_the_home_folder(serve, own_site):
    (own_site / "page.html").touch()
    for path in ".", "site", "site/page.html":
        result = tool("pnacl-serve", path, env={**os.environ, "HOME": str(own_site)})
        assert result.status == 125 and "home folder" in result.stderr
    with serve(own_site / "module.pexe", HOME=str(own_site)) as server:
        assert get(server, "/module.nmf").status == 200


def test_the_storage_neither_loses_files_nor_holds_the_site(serve, own_site):
    for name in "temporary/mine", "persistent/inner/index.html":
        Path(name).parent.mkdir(parents=True)
        Path(name).touch()
    with serve(own_site, "--storage", "."):
        assert Path("temporary/mine").exists()
    result = tool("pnacl-serve", "--storage", ".", "persistent/inner")
    assert "inside its own storage" in result.stderr


@pytest.mark.parametrize("words, message", [
    ([], "give one folder"), (["absent"], "cannot serve absent: No such file"),
    (["--port", "65536", "site"], "--port takes"), (["/"], "root folder"),
    (["--storage", "site/saved", "site"], "inside the site"),
    (["--storage", "saved", "--port", "{taken}", "site"], "in use")])
def test_a_wrong_command_is_explained(own_site, words, message):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = tool("pnacl-serve", *(word.format(taken=taken.getsockname()[1]) for word in words))
    assert (result.status, result.stdout) == (125, b"") and message in result.stderr
    assert not (own_site / "saved").exists()
