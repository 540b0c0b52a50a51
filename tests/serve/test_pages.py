"""Pages of our own, in a real browser. The module is the one that make/serve.mk builds."""
import gzip
import io
import json
import urllib.parse

import pytest
from PIL import Image

from benchmarks.browser import eventually
from harness import compile_c

RED, BLUE, WHITE, BLACK = (255, 0, 0), (0, 0, 255), (255, 255, 255), (0, 0, 0)
LOADED = [["loadstart", 1], ["progress", 3], ["load", 4], ["loadend", 4]]
PNACL = "application/x-pnacl"
PERSISTENT, TEMPORARY = 2, 3


def embed(scenario=None, **attributes):
    attributes = {"id": "m", "type": PNACL, "src": "module.nmf", "width": 100, "height": 80,
                  **({"arg1": scenario} if scenario else {}), **attributes}
    return "<embed {}>".format(" ".join(f'{name}="{value}"' for name, value in attributes.items()))


def data_manifest(url):
    manifest = {"program": {"portable": {"pnacl-translate": {"url": url}}}}
    return "data:;," + urllib.parse.quote(json.dumps(manifest))


def messages(browser, count):
    return browser.run(f"await until(() => messages.length >= {count}); return messages")


def wait_until_done(browser):
    browser.run("await until(() => m.readyState === 4)")


def wait_for_colours(browser, colours):
    def have_come():
        picture = Image.open(io.BytesIO(browser.screenshot())).convert("RGB")
        return all(max(abs(a - b) for a, b in zip(picture.getpixel(place), colour)) <= 2
                   for place, colour in colours.items())
    eventually(have_come)


def console(browser):
    browser.value("0")  # the events come before its answer
    return browser.console


def failure(browser):
    return browser.wait_for("document.querySelector('pnacl-failure')?.textContent")


# The element

def test_events_come_in_chromes_order(show, browser):
    show(embed("attributes", custom="é") + "<script>var first = m, state = m.readyState</script>")
    assert messages(browser, 1) == [{"id": "m", "type": PNACL, "src": "module.nmf", "width": "100",
                                     "height": "80", "arg1": "attributes", "custom": "é"}]
    assert browser.value("[events, state, m === first, m.lastError, m.exitStatus]") == [
        LOADED, 0, True, "", -1]


def test_the_element_keeps_its_attributes_and_its_layout(show, browser, server):
    style = f"<style>embed[type='{PNACL}'] {{ margin: 7px; border: 2px solid }}</style>"
    show(f"<div id=parent1>{embed(name='named')}<b>after</b></div>", head=style)
    wait_until_done(browser)
    assert browser.value(f"""[m.type, m.getAttribute('src'), m.src, parent1.children.length,
        named === m, document.querySelector('embed[type="{PNACL}"]') === m,
        m.offsetLeft, m.offsetWidth, m.offsetHeight, document.scripts.length]""") == [
        PNACL, "module.nmf", server.url + "module.nmf", 2, True, True, 7, 104, 84, 1]


CREATE = "m = document.createElement('embed');"
SET = f"m.type = '{PNACL}'; m.src = 'module.nmf';"
ATTACH = "document.body.append(m);"
WAYS = {
    "attributes first": CREATE + SET + ATTACH,
    "attached first": CREATE + ATTACH + "m.offsetTop;" + SET,
    "attributes later": CREATE + ATTACH + "await new Promise(r => setTimeout(r, 50));" + SET,
    "innerHTML": f"document.body.innerHTML = '{embed()}';",
    "copied as HTML": f"document.body.innerHTML = '{embed()}'; m.readyState;"
                      "document.body.innerHTML += '<p>';",
    "x-nacl": f"document.body.innerHTML = '{embed(type='application/x-nacl')}';",
    "data manifest": f"document.body.innerHTML = '{embed(src=data_manifest('module.pexe'))}';",
    "hidden": f"document.body.innerHTML = '{embed(style='display: none')}';",
    "object": f"document.body.innerHTML = '<object id=m type={PNACL} data=module.nmf></object>';",
    "object with param": f"document.body.innerHTML = '<object id=m type={PNACL}>"
                         f"<param name=src value=module.nmf>{embed(id='inner')}</object>';",
    "shadow tree": CREATE + SET + "document.body.attachShadow({mode: 'open'}).append(m);",
    "written frame": "const frame = document.body.appendChild(document.createElement('iframe'));"
                     f"const page = frame.contentDocument; page.write('{embed()}'); page.close();"
                     "m = page.getElementById('m');",
    "reopened": f"document.write('{embed()}'); document.close(); delete window.m;",
}


@pytest.mark.parametrize("way", WAYS)
def test_a_scripted_element_can_be_used_at_once(show, browser, server, way):
    show("")
    assert browser.run(WAYS[way] + """
        const state = m.readyState, seen = [];
        for (const type of ['load', 'error', 'message'])
          m.addEventListener(type, event => seen.push(event.data || type));
        m.postMessage('early');
        await until(() => seen.length === 2 || seen.includes('error'));
        return [state, seen];""") == [0, ["load", "early"]]
    eventually(lambda: len(server.sandboxes()) == 1)
    browser.run("m.remove()")
    eventually(lambda: not server.sandboxes())


def test_a_written_element_and_one_in_a_frame_run_at_once(show, browser, site):
    (site / "inner.html").write_text(embed("types"))
    show(f"<script>document.write('{embed()}')</script><iframe id=f src=inner.html></iframe>")
    assert browser.run("""
        const inner = f.contentDocument.embeds[0];
        inner.addEventListener('message', event => messages.push(event.data));
        inner.postMessage('to types');
        await until(() => messages.length === 1);
        m.postMessage('to echo');
        await until(() => messages.length === 2);
        return messages;""") == [5, "to echo"]


@pytest.mark.parametrize("source", ["srcdoc", "blob"])
def test_a_frame_that_is_not_served_has_the_plug_in(show, browser, server, source):
    inner = (f"<script>if (navigator.mimeTypes['{PNACL}'])"
             f"  document.write('{embed('attributes', src=server.url + 'module.nmf')}');"
             "else parent.messages.push({id: 'no plug-in'});"
             "addEventListener('message', e => parent.messages.push(e.data), true)</script>")
    show("")
    browser.run(f"""
        const frame = document.createElement('iframe'), html = {json.dumps(inner)};
        if ('{source}' === 'srcdoc')
          frame.srcdoc = html;
        else
          frame.src = URL.createObjectURL(new Blob([html], {{type: 'text/html'}}));
        document.body.append(frame);""")
    assert messages(browser, 1)[0]["id"] == "m"
    browser.run("document.body.replaceChildren()")


def test_a_window_that_the_page_writes_has_the_plug_in(show, browser):
    show("<body onclick='window.opened = window.open()'>click")
    browser.click(10, 10)
    assert browser.run(f"""
        await until(() => window.opened);
        opened.document.write('{embed()}');
        opened.document.close();
        const element = opened.document.embeds[0];
        element.postMessage('hello');
        const event = await new Promise(resolve => element.addEventListener('message', resolve));
        opened.close();
        return event.data;""") == "hello"


def test_other_elements_are_left_alone(show, browser):
    show("<embed id=m type=text/plain src=module.nmf>")
    assert browser.value("[typeof m.readyState, typeof m.postMessage, m.attributes.length]") == [
        "undefined", "undefined", 3]


def test_a_new_source_starts_a_new_instance(show, browser):
    show(embed("attributes"))
    messages(browser, 1)
    browser.run("m.src = 'module.nmf?again'")
    assert [each["src"] for each in messages(browser, 2)] == ["module.nmf", "module.nmf?again"]


def test_the_browser_lists_the_plug_in(show, browser):
    show("")
    assert browser.value(f"""[navigator.mimeTypes['{PNACL}'].enabledPlugin.name,
        'application/x-nacl' in navigator.mimeTypes,
        [...navigator.mimeTypes].some(each => each.type === '{PNACL}'),
        navigator.plugins.item(navigator.plugins.length - 1)[0].type,
        navigator.plugins['Native Client'] instanceof Plugin,
        /Chrome\\/75\\./.test(navigator.userAgent) && !!window.chrome]""") == [
        "Native Client", True, True, PNACL, True, True]


def test_a_reload_or_a_closed_tab_ends_the_instance(show, browser, server):
    url = show(embed() + embed(id="n"))
    browser.run("await until(() => m.readyState === 4 && n.readyState === 4)")
    first = set(eventually(lambda: len(server.sandboxes()) == 2 and server.sandboxes()))
    browser.visit(url)
    eventually(lambda: len(server.sandboxes()) == 2 and not first & set(server.sandboxes()))
    browser.close_tab()
    browser.open_tab()
    eventually(lambda: not server.sandboxes())


PLAIN = "<title>é</title>" + embed()
PAGES = {
    "quirks": (PLAIN.encode(), "BackCompat"),
    "mark and comment": (f"\ufeff<!-- <html> -->\r\n<!doctype html>{PLAIN}".encode(), "CSS1Compat"),
    "latin-1": (f"<!doctype html><meta charset=iso-8859-1>{PLAIN}".encode("latin-1"), "CSS1Compat"),
    "utf-16": (f"\ufeff<!doctype html>{PLAIN}".encode("utf-16-be"), "CSS1Compat"),
    "xhtml": (('<?xml version="1.0"?><html xmlns="http://www.w3.org/1999/xhtml"><head><title>é'
               f"</title></head><body>{embed()}</embed></body></html>").encode(), "CSS1Compat"),
    "policy": (("<!doctype html><meta http-equiv=Content-Security-Policy content=\"default-src "
                f"'none'; object-src 'self'\"><script>document.title = 'ran'</script>{PLAIN}"
                ).encode(), "CSS1Compat"),
    "own globals": (f"<script>var URL = 1, Map = 2, fetch = 3, name = 4</script>{PLAIN}".encode(),
                    "BackCompat"),
}


@pytest.mark.parametrize("kind", PAGES)
def test_the_script_changes_neither_encoding_nor_mode(browser, site, server, kind):
    name = "kind.xhtml" if kind == "xhtml" else "kind.html"
    (site / name).write_bytes(PAGES[kind][0])
    browser.visit(server.url + name)
    assert browser.run("""
        const element = document.getElementById('m');
        element.postMessage('hello');
        const event = await new Promise(resolve => {
          element.addEventListener('message', resolve);
          element.addEventListener('error', resolve);
        });
        return [event.data, document.title, document.compatMode];""") == [
        "hello", "é", PAGES[kind][1]]


# Messages

def test_messages_reach_the_module_with_their_types(show, browser):
    values = {"undefined": 0, "null": 1, "true": 2, "-2147483648": 3, "2147483648": 4, "1.5": 4,
              "-0": 4, "NaN": 4, "''": 5, "new String('boxed')": 5, "[]": 7, "({})": 8,
              "new Uint8Array(1)": 8, "new ArrayBuffer(0)": 9}
    show(embed("types"))
    browser.run(f"[{', '.join(values)}].forEach(value => m.postMessage(value))")
    assert messages(browser, len(values)) == list(values.values())


def test_messages_come_back_the_same(show, browser):
    show(embed())
    assert browser.run("""
        const bytes = new Uint8Array(3 << 20).map((zero, index) => index * 7);
        const sent = [undefined, null, false, -7, 0.1, -0, NaN, -Infinity, '', '\\ufeffa\\0é😀\\n',
                      bytes.buffer, [1, [undefined, {a: new ArrayBuffer(2), b: [NaN]}]],
                      {$bytes: 'AA=='}, JSON.parse('{"__proto__": {"x": 1}}')];
        const same = (a, b) => {
          if (typeof a !== 'object' || !a)
            return Object.is(a, b);
          if (a instanceof ArrayBuffer)
            return b instanceof ArrayBuffer && indexedDB.cmp(a, b) === 0;
          return Object.getPrototypeOf(a) === Object.getPrototypeOf(b) &&
                 String(Object.keys(a)) === String(Object.keys(b)) &&
                 Object.keys(a).every(key => same(a[key], b[key]));
        };
        const cycle = [];
        cycle.push(cycle);
        m.postMessage(cycle);
        sent.forEach(value => m.postMessage(value));
        await until(() => messages.length === sent.length);
        return sent.flatMap((value, at) => same(value, messages[at]) ? [] : [at]);""") == []
    assert any("contains itself" in text for _, text in browser.console)


def test_a_message_that_cannot_be_sent_is_dropped(show, browser):
    show(embed("awkward"))
    messages(browser, 5)
    assert browser.value("messages.map(String)") == [
        "0,0,0,0", "NaN", "-Infinity", "undefined", "null"]
    eventually(lambda: any("contains itself" in text for _, text in console(browser)))


def test_a_blocking_message_comes_after_the_earlier_ones(show, browser):
    show(embed("handler"))
    wait_until_done(browser)
    assert browser.run("""
        m.postMessage(new ArrayBuffer(20 << 20));
        const [bytes] = m.postMessageAndAwaitResponse(new Uint8Array([0, 128, 255]).buffer);
        const reply = [[...new Uint8Array(bytes)], m.postMessageAndAwaitResponse({é: 1.5})];
        m.postMessage('last');
        await until(() => messages.length === 2);
        return [reply, messages[0].byteLength, messages[1]];""") == [
        [[0, 128, 255], [{"é": 1.5}]], 20 << 20, "last"]


def test_a_blocking_message_with_no_handler_throws(show, browser):
    show(embed())
    wait_until_done(browser)
    assert "no handler" in browser.run(
        "try { m.postMessageAndAwaitResponse(1); } catch (error) { return error.message; }")


def test_the_modules_console_is_the_browsers(show, browser):
    show(embed("console"))
    wanted = {("log", "starting"), ("log", "red \033[31m\n"), ("log", "printed; input gives -1")}
    eventually(lambda: wanted <= set(console(browser)))
    assert any(level == "error" and text.startswith("source:") for level, text in browser.console)


# Pictures, sound and input

def test_input_reaches_the_module_and_the_page(show, browser):
    cover = "<div style='position: absolute; top: 0; width: 40px; height: 40px; background: #000'>"
    show(f"{cover}</div>" + embed("game", style="margin: 20px; padding: 5px; display: block"))
    browser.run("window.seen = []; for (const type of ['click', 'keydown'])"
                "  addEventListener(type, e => seen.push([e.target.id, e.x || e.keyCode]));"
                "for (const type of ['focus', 'blur'])"
                "  m.addEventListener(type, e => seen.push(type));")
    wait_for_colours(browser, {(30, 30): BLACK, (60, 60): RED, (124, 104): RED, (126, 104): WHITE})
    browser.click(55, 45)
    wait_for_colours(browser, {(60, 60): BLUE})
    browser.press("a")
    browser.scroll(50)
    assert messages(browser, 6) == ["view 100x80", "button 0 at 30,20", "key 65 down", "a",
                                    "key 65 up", "wheel down"]
    browser.click(300, 300)
    browser.press("b")
    browser.run("m.focus()")
    browser.press("c")
    assert messages(browser, 7)[6] == "key 67 down"
    assert browser.value("seen.filter(each => each[0] !== '')") == [
        "focus", ["m", 55], ["m", 65], "blur", "focus", ["m", 67]]


def test_the_picture_follows_the_element(show, browser):
    show(embed("game", translucent=1, style="background: #f00"))
    mixed = (127, 128, 0)
    wait_for_colours(browser, {(50, 50): mixed, (150, 50): WHITE})
    browser.run("m.width = 200")
    wait_for_colours(browser, {(150, 50): mixed})
    browser.run("m.style.visibility = 'hidden'; m.before(document.createElement('br'))")
    wait_for_colours(browser, {(150, 50): WHITE})
    browser.run("m.style.visibility = ''")
    wait_for_colours(browser, {(150, 50): mixed})
    assert messages(browser, 2) == ["view 100x80", "view 200x80"]


def test_the_module_can_have_the_pointer_and_the_screen(show, browser):
    show(embed("game"))
    messages(browser, 1)
    browser.run("m.postMessage('crosshair')")
    browser.wait_for("frames[0].document.documentElement.style.cursor === 'crosshair'")
    browser.click(10, 10)
    browser.run("m.postMessage('lock')")
    assert messages(browser, 3)[2] == 0 and browser.value("document.pointerLockElement === m")
    browser.run("document.exitPointerLock()")
    assert messages(browser, 4)[3] == "unlocked"
    browser.click(10, 10)
    browser.run("m.postMessage('fullscreen')")
    browser.wait_for("document.fullscreenElement === m && /fullscreen/.test(messages)")
    browser.run("await document.exitFullscreen()")
    browser.wait_for("messages.at(-1) === 'view 100x80'")


def test_a_slow_page_misses_frames(show, browser):
    show(embed("game", fading=1))
    messages(browser, 1)
    painted, drawn = browser.run("""
        const count = async () => {
          messages.length = 0;
          m.postMessage('frames');
          await until(() => messages.length);
          return messages[0];
        };
        const context = frames[0].CanvasRenderingContext2D.prototype;
        let drawn = 0;
        context.putImageData = () => {
          drawn++;
          for (const end = performance.now() + 300; performance.now() < end;);
        };
        const first = await count();
        let painted = 0;
        while (painted < 40 && drawn < 40)
          painted = await count() - first;
        return [painted, drawn];""")
    assert drawn < painted


def test_sound_is_played(show, browser):
    show(embed("game"))
    messages(browser, 1)
    browser.click(10, 10)
    rate, left, right = browser.run("""
        const played = new Promise(resolve => {
          AudioBufferSourceNode.prototype.start = function() { resolve(this.buffer); };
        });
        m.postMessage('sound');
        const buffer = await played;
        return [buffer.sampleRate, ...[0, 1].map(n => [...buffer.getChannelData(n).slice(0, 100)])];
        """)
    assert (rate, left, right) == (44100, 50 * [0.5] + 50 * [-0.5], 100 * [0])


# URLs and files

@pytest.mark.parametrize("url, expected", [
    ("../data/x%20y", [200, "contents"]), ("/data/x y?query#part", [200, "contents"]),
    ("{origin}data/x%20y", [200, "contents"]), ("data:,given", [200, "given"]),
    ("x%20y", [404, "The site has no such file.\n"]), ("http://localhost:{port}/data/x y", [-7])])
def test_a_url_is_resolved_against_the_page(show, browser, site, server, url, expected):
    (site / "data").mkdir(exist_ok=True)
    (site / "data/x y").write_text("contents")
    url = url.format(origin=server.url, port=server.port)
    show(embed("fetch", src="../module.nmf", arg2=url, arg3="GET"), head="<base href=/pages/>")
    assert messages(browser, 2 * len(expected) - 1)[::2] == expected


def test_a_copy_stands_in_for_another_hosts_file(show, browser, site):
    copies = site / "old.invalid/game"
    copies.mkdir(parents=True)
    for name in "module.nmf", "module.pexe":
        (copies / name).symlink_to(site / name)
    (copies / "level").write_text("contents")
    show(embed("fetch", src="https://old.invalid/game/module.nmf",
               arg2="//old.invalid/game/level?1", arg3="GET"))
    assert messages(browser, 3)[::2] == [200, "contents"]


def test_a_download_can_go_to_a_file(show, browser, site):
    (site / "part.html").write_text("<p>as it is")
    show(embed("fetch", arg2="part.html", arg3="", to_file=1))
    status, headers, body = messages(browser, 3)
    assert (status, body) == (200, "<p>as it is") and "Content-Length: 11\n" in headers


def test_the_file_system_works(show, browser):
    show(embed("files"))
    assert messages(browser, 1) == ["done"]


def test_each_site_has_storage_of_its_own(show, browser, serve, own_site, site):
    def visit(folder, server, system):
        show(embed("visits", system=system), site=folder, server=server)
        return messages(browser, 1)[0]

    with serve(own_site) as first:
        assert [visit(own_site, first, system) for system in 2 * [PERSISTENT, TEMPORARY]] == [
            1, 1, 2, 2]
        browser.run("m.remove()")
    with serve(site, "--port", first.port, "--storage", "other") as second:
        browser.run(f"document.body.innerHTML = '{embed()}'")
        assert "no longer served here" in failure(browser)
        assert visit(site, second, PERSISTENT) == 1
    with serve(own_site) as again:
        assert again.url == first.url
        assert [visit(own_site, again, system) for system in [PERSISTENT, TEMPORARY]] == [3, 3]
    with serve(own_site, "--max-storage", "1") as full:
        assert visit(own_site, full, PERSISTENT) == -7
    assert {path.suffix for path in own_site.iterdir()} == {".html", ".nmf", ".pexe"}


# Failures

@pytest.mark.parametrize("manifest, reason", [
    (None, "the manifest is missing: /bad.nmf"),
    ('{"program": {"x86-64": {"url": "a.nexe"}}}', "names only nexes"),
    ('{"program": ', "the manifest is not JSON"),
    ("[]", "names no pexe"),
    ('{"program": {"portable": {"pnacl-translate": {"url": "gone.pexe"}}}}', "missing: /gone.pexe"),
    ('{"program": {"portable": {"pnacl-translate": {"url": "module.nmf"}}}}', "not a pexe"),
    ('{"program": {"portable": {"pnacl-translate": {"url": "//a.invalid/a"}}}}', "./a.invalid")])
def test_a_failure_to_load_is_shown(show, browser, site, manifest, reason):
    (site / "bad.nmf").unlink(missing_ok=True)
    if manifest:
        (site / "bad.nmf").write_text(manifest)
    show(embed(src="bad.nmf", style="margin: 30px"))
    assert reason in failure(browser) and reason in browser.value("m.lastError")
    assert [event for event in browser.value("events") if event[0] != "progress"] == [
        ["loadstart", 1], ["error", 4], ["loadend", 4]]
    box = browser.value("m.nextSibling.getBoundingClientRect()")
    assert (box["x"], box["y"]) == (30, 30)


def test_a_manifest_may_have_comments_and_a_compressed_pexe(show, browser, site):
    (site / "sub").mkdir()
    (site / "sub/packed.pexe").write_bytes(gzip.compress((site / "module.pexe").read_bytes()))
    (site / "sub/a.nmf").write_text('\ufeff// "a"\r\n{"program": /* // */ {"portable": '
                                    '{"pnacl-translate": {"url": ".//packed.pexe"}}}}')
    show(embed(src="sub/a.nmf"))
    wait_until_done(browser)
    assert browser.value("events") == LOADED


def test_a_pexe_past_the_limit_is_named_as_such(show, browser, site):
    with open(site / "huge.pexe", "wb") as huge:
        huge.truncate((256 << 20) + 1)
    show(embed(src=data_manifest("huge.pexe")))
    assert "larger than 256 MiB" in failure(browser)


def test_a_missing_interface_is_named_as_text(show, browser):
    show(embed("<img/src=x>PPB_Absent;1.0"))
    assert "missing: <img/src=x>PPB_Absent" in failure(browser)
    assert browser.value("[events.at(-2)[0], document.images.length]") == ["error", 0]
    told = "pnacl-serve has no such interface: <img/src=x>PPB_Absent;1.0"
    assert ("info", told) in console(browser)


def test_a_program_that_is_no_module_fails_to_load(show, browser, site):
    compile_c('#include <stdio.h>\nint main(void) { puts("hello"); }').rename(site / "hello.pexe")
    show(embed(src=data_manifest("hello.pexe")))
    assert "cannot start" in failure(browser) and ("log", "hello") in browser.console


@pytest.mark.parametrize("command, status, reason", [
    ("trap", -1, "trap"), ("exit 3", 3, "status 3"), ("exit 0", 0, None)])
def test_an_ending_is_a_crash_event(show, browser, command, status, reason):
    show(embed("game"))
    browser.run(f"m.postMessage('{command}'); await until(() => events.length === 5)")
    assert browser.value("[events, m.exitStatus]") == [LOADED + [["crash", 4]], status]
    shown = browser.value("document.querySelector('pnacl-failure')?.textContent")
    assert reason in shown if reason else shown is None
    browser.run("m.postMessage('too late'); m.remove()")
    assert browser.value("document.querySelector('pnacl-failure')") is None


def test_an_instance_has_a_memory_limit(show, browser):
    show(embed("allocate"))
    assert 1024 < messages(browser, 1)[0] <= 2048


def test_instances_are_bounded(show, browser, serve, own_site):
    with serve(own_site, "--max-instances", "1") as server:
        show(embed(), site=own_site, server=server)
        wait_until_done(browser)
        browser.run(f"document.body.insertAdjacentHTML('beforeend', '{embed(id='n')}')")
        assert "too many modules" in failure(browser) and len(server.sandboxes()) == 1
        browser.run("m.remove(); document.body.append(n); n.postMessage('room')")
        assert messages(browser, 1) == ["room"]
    browser.wait_for("events.at(-1)[0] === 'crash'")


def test_another_site_gets_nothing(show, browser, serve, own_site, server, site):
    """Another port is another origin, though to a browser it is the same site."""
    (site / "secret.js").write_text("window.stolen = true")
    (site / "starts.html").write_text(embed())
    with serve(own_site) as other:
        show("", site=own_site, server=other)
        assert browser.run(f"""
            const settled = target => new Promise(resolve => {{
              target.onload = target.onopen = target.onerror = event => resolve(event.type);
            }});
            const add = (tag, name) => settled(document.body.appendChild(
                Object.assign(document.createElement(tag), {{src: '{server.url}' + name}})));
            await add('iframe', 'starts.html');
            return [await fetch('{server.url}secret.js').then(() => 'read', () => 'error'),
                    await add('script', 'secret.js'), window.stolen,
                    await settled(new WebSocket('ws://{server.host}/.pnacl/instance'))];""") == [
            "error", "error", None, "error"]
        assert not server.sandboxes()


# A module with no page

@pytest.mark.parametrize("name", ["module.pexe", "module.nmf", "a.out", "."])
def test_a_module_alone_gets_a_plain_page(browser, serve, own_site, name):
    (own_site / "a.out").hardlink_to(own_site / "module.pexe")
    with serve(own_site / name) as server:
        browser.visit(server.url)
        browser.run("message.value = '<b>text'; form.requestSubmit();"
                    "format.value = 'JSON'; message.value = '[1, {}]'; form.requestSubmit()")
        browser.wait_for("log.children.length === 4")
        assert browser.value("log.innerText").split("\n")[2:] == ["<b>text", "[1,{}]"]
