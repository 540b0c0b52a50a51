"""One site, one server and one browser for all the tests, since a browser is slow to start."""
import itertools
import json
import os
import shutil

import pytest

from benchmarks.browser import Server, start_browser
from harness import BUILD

MANIFEST = {"program": {"portable": {"pnacl-translate": {"url": "module.pexe?v=1"}}}}

# It notes each event of each element, as a listener on the element's parents would see it.
RECORDER = """<script>
var events = [], messages = [];
for (const type of ['loadstart', 'progress', 'load', 'loadend', 'error', 'crash'])
  document.addEventListener(type, event => {
    if (/embed|object/.test(event.target.localName) && events.at(-1)?.[0] !== type)
      events.push([type, event.target.readyState]);
  }, true);
document.addEventListener('message', event => messages.push(event.data), true);
var until = async condition => {
  while (!condition())
    await new Promise(resolve => setTimeout(resolve, 10));
};
</script>"""


def make_site(folder):
    folder.mkdir(exist_ok=True)
    shutil.copy(BUILD / "tests/serve/module.pexe", folder)
    (folder / "module.nmf").write_text(json.dumps(MANIFEST))
    return folder


@pytest.fixture(scope="session")
def serve(tmp_path_factory):
    """serve(path, *options) starts a server, with one cache for all."""
    home = tmp_path_factory.mktemp("home")

    def start(path, *options, **variables):
        environment = {**os.environ, "XDG_DATA_HOME": str(home),
                       "PNACL_CACHE_DIR": str(home / "cache"), **variables}
        return Server(path, *options, env=environment)
    return start


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    return make_site(tmp_path_factory.mktemp("site"))


@pytest.fixture
def own_site(tmp_path):
    return make_site(tmp_path / "site")


@pytest.fixture(scope="session")
def server(serve, site):
    with serve(site, "--port", "0") as server:
        yield server


@pytest.fixture(scope="session")
def shared_browser(tmp_path_factory):
    browser = start_browser(tmp_path_factory.mktemp("profile"), size=(500, 400))
    browser.open_tab()
    yield browser
    browser.quit()


@pytest.fixture
def browser(shared_browser):
    shared_browser.console.clear()
    yield shared_browser
    exceptions = [text for level, text in shared_browser.console if level == "exception"]
    shared_browser.run("document.querySelectorAll('embed, object').forEach(e => e.remove())")
    assert not exceptions


PAGE_NUMBERS = itertools.count()


@pytest.fixture
def show(browser, site, server):
    """show(html) opens a new page of the site, with the recorder, and returns its URL."""
    def show_page(body, head="", site=site, server=server):
        name = f"page{next(PAGE_NUMBERS)}.html"
        (site / name).write_text(f"<!DOCTYPE html><html><head>{head}{RECORDER}</head>"
                                 f"<body style='margin: 0'>{body}")
        browser.visit(server.url + name)
        return server.url + name
    return show_page
