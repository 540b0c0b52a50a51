"""The Pepper host, as seen by the module in guest/ and by the user of pnacl-run."""
import base64
import ctypes
import json
import os
import random
import re
import shutil
import struct
import subprocess
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from harness import BIN, ROOT, tool

SOURCES = sorted((Path(__file__).parent / "guest").glob("*.c"))


@pytest.fixture(scope="module")
def pexe(tmp_path_factory):
    path = tmp_path_factory.mktemp("pepper") / "module.pexe"
    tool("pnacl-cc", "-O1", "-pthread", *SOURCES, "-o", path).expect_success()
    return path


@pytest.fixture(scope="module")
def image(pexe):
    path = pexe.with_suffix(".image")
    tool("pnacl-translate", "-O0", pexe, "-o", path).expect_success()
    return path


@pytest.fixture
def module(run, image):
    def run_module(*arguments, options=(), stdin=b""):
        return run(image, *arguments, options=["--image", *options], stdin=stdin)
    return run_module


def refuse(constant):
    raise ValueError(f"{constant} is not JSON")


def replies(result):
    lines = result.expect_success().stdout.splitlines()
    return [json.loads(line, parse_constant=refuse) for line in lines]


def lines_of(*messages):
    return "".join(json.dumps(message) + "\n" for message in messages).encode()


def report():
    return json.loads(Path("report.json").read_text())


# Messages

@pytest.mark.parametrize("sent, received", [
    ('"hello"', None), ("-2147483648", None), ("0.1", None), ("6.0", None), ("1e+300", None),
    ("0.30000000000000004", None), ("[true,false,null,[],{}]", None), ('{"$bytes":""}', None),
    ('{"$bytes":"AAEC/w=="}', None), ('{"$bytes":5}', None), ("[" * 100000 + "]" * 100000, None),
    ('{"a":' * 50000 + "[]" + "}" * 50000, None), (r'{"":1,"a":2,"a\u0000b":3}', None),
    (r'"é😀\u0000\"\\\n\u001b\u007f\u009b\u2028\u202e"', None),
    (' { "b": 1, "a": 2 } ', '{"a":2,"b":1}'),
    ("2147483648", "2147483648.0"),
    ('[-100000000000000000000,"100000000000000000000",1]', '[-1e+20,"100000000000000000000",1]'),
    (r'["\ud83d","\ude00\ud83d\ud83d\uDE00x\udbff\udfff"]',
     '["\ufffd","\ufffd\ufffd😀x\U0010ffff"]'),
    (r'{"\ud800":"\/\b\f\r\t\u00E9\u20ac\uffff"}', '{"\ufffd":"/\\u0008\\u000c\\r\\té€\uffff"}'),
    ("[1e999,-1E+999,1e-999,-0,-0.0,5e-324]", "[null,null,0.0,0,-0.0,4.94065645841247e-324]"),
    ("9" * 400, "null"), ("0." + "0" * 400 + "1e401", "1.0"), ("0e99999999999999999999", "0.0"),
    ('{"a":1,"b":2,"a":[3]}', '{"a":[3],"b":2}'), ('\t[ 1 ,\r{ } , [ ] ] ', "[1,{},[]]"),
    ('{"$bytes":1, "\\u0024bytes" : "AA\\/\\r\\n+AA==" }', '{"$bytes":"AA/+AA=="}'),
    ('{"$bytes":"*","a":1}', None), ('{"!":1,"$bytes":"*"}', None), ('[{"$blocking":1}]', None),
], ids=lambda value: str(value)[:20])
def test_round_trip(module, sent, received):
    result = module(stdin=sent.encode()).expect_success()
    assert (result.text, result.stderr) == ((received or sent) + "\n", "")


def test_types(module):
    sent = b'null\ntrue\n1\n1.0\n1e999\n2147483648\n"1"\n[]\n{}\n{"$bytes":"AA=="}\n'
    assert replies(module("types", stdin=sent)) == [1, 2, 3, 4, 4, 4, 5, 7, 8, 9]


def random_value(chance, depth=0):
    def text():
        return "".join(chr(chance.choice([chance.randrange(chance.choice([128, 0xd800])),
                                          chance.randrange(0xe000, 0x110000), ord("a")]))
                       for _ in range(chance.randrange(40)))
    kinds = [text, lambda: chance.randint(-2**31, 2**31 - 1),
             lambda: chance.uniform(-1, 1) * 10.0 ** chance.randint(-300, 300),
             lambda: {"$bytes": base64.b64encode(chance.randbytes(chance.randrange(9))).decode()},
             lambda: [random_value(chance, depth + 1) for _ in range(chance.randrange(5))],
             lambda: {text(): random_value(chance, depth + 1) for _ in range(chance.randrange(5))}]
    return chance.choice(kinds if depth < 4 else kinds[:4])()


@pytest.mark.parametrize("scenario", [[], ["handler"]])
def test_random_messages_keep_their_value_and_order(module, scenario):
    chance = random.Random(1)
    messages = [random_value(chance) for _ in range(3000)]
    sent = "".join(json.dumps(message, ensure_ascii=chance.random() < 0.5) + "\n"
                   for message in messages)
    assert replies(module(*scenario, stdin=sent.encode())) == messages


def test_a_special_character_at_any_place_in_a_string(module):
    messages = ["a" * before + special + "b" * after for special in '"\\\n\0\x7fé😀'
                for before in range(35) for after in (0, 1, 16)]
    sent = "".join(json.dumps(message, ensure_ascii=False) + "\n" for message in messages)
    assert module(stdin=sent.encode()).expect_success().text == sent.replace("\x7f", r"\u007f")


@pytest.mark.parametrize("scenario", [[], ["handler"]])
def test_messages_leave_nothing_behind(module, scenario):
    line, peaks = b'{"a":["b",{"$bytes":"AAAA"}]}\n', []
    for count in 1, 30000:
        result = module(*scenario, options=["--report", "report.json"], stdin=line * count)
        assert result.expect_success().stdout == line * count
        peaks.append(report()["peak_memory_bytes"])
    assert peaks[1] - peaks[0] < 2**20  # less than the smallest record for each message


@pytest.mark.parametrize("scenario", [[], ["handler"]])
def test_long_messages_among_short_ones(module, scenario):
    buffer = {"$bytes": base64.b64encode(random.Random(2).randbytes(2**21 + 1)).decode()}
    messages = [1, buffer, "a" * 2**21, 2, {"k": "c" * 2**20, "l": "d"},
                'é"\n' * 2**18, *("b" * (2**16 - n) for n in range(5))]
    assert replies(module(*scenario, stdin=lines_of(*messages))) == messages


@pytest.mark.parametrize("options", [[], ["--text"]])
def test_input_as_editors_save_it(module, options):
    result = module(options=options, stdin=b"\xef\xbb\xbf1\r\n\r\n \t\n2")
    assert result.expect_success().text == "1\n2\n"


def test_text(module):
    result = module(options=["--text"], stdin=b'go "deep"\nbad \xff byte\n')
    assert result.expect_success().text == 'go "deep"\nbad \ufffd byte\n'
    long = "é".encode() * 2**19
    assert module(options=["--text"], stdin=long + b"\r\nx").stdout == long + b"\nx\n"
    assert module("types", options=["--text"], stdin=b"1\n").text == "5\n"


@pytest.mark.parametrize("line, complaint", [
    (b"hello \x1b", "not JSON.*--text"), (b'"\xff"', "byte 2 is not UTF-8"),
    (b"1 2", "end of the line"),
    (b"NaN", "not JSON"), (b'{"$bytes":"*"}', "base64"), (b'{"$bytes":"AAE"}', "padding"),
    (b'{"$bytes":"A==="}', "base64"), (b'{"$bytes":"AA==AAAA"}', "base64"), (b"1\0", "UTF-16"),
    (b"[" * 100000, "all on one line"), (b"1\r2", "CR alone"),
    (b'{"$resource":"filesystem"}', "--dir FOLDER:/"),
    (b'{"$resource":"microphone"}', "no audio or video"),
], ids=lambda value: repr(value)[:20])
def test_bad_line(module, line, complaint):
    result = module(stdin=b"1\n\n" + line + b"\n2\n")
    assert (result.status, result.text) == (125, "1\n")
    assert re.fullmatch(f".*line 3: .*{complaint}.*\n", result.stderr)


@pytest.mark.parametrize("line", [
    "[1,]", "[,1]", "[1 2]", "[1}", '{"a":1,}', '{"a"}', '{"a":}', "{a:1}", '{"a":1]', "]", "01",
    "-", "+1", "1.", ".5", "1e", "1e+", "0x1", "tru", "nulls", '"a', '"\\', r'"\x"', r'"\u12"',
    r'"\ud83d\u"', '"\t"', "1 // one", '{"$bytes":"AA=="'])
def test_what_is_not_json(module, line):
    result = module(stdin=line.encode())
    assert (result.status, result.text) == (125, "") and "line 1: not JSON" in result.stderr


def test_utf16_input(module):
    assert "UTF-16" in module(stdin="1\n".encode("utf-16")).stderr


def test_dialogue(image):
    with subprocess.Popen([BIN / "pnacl-run", "--timeout", "100", "--image", image],
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as child:
        for number in range(100):
            child.stdin.write(lines_of(number))
            assert child.stdout.readline() == lines_of(number)
        child.stdin.close()
        assert child.wait() == 0


def test_blocking_messages(module):
    result = module("handler", stdin=lines_of(1, {"$blocking": "ask"}, 2, None))
    assert replies(result) == [1, {"$reply": ["ask"]}, 2, "destroyed"]
    result = module(stdin=lines_of({"$blocking": 1}))
    assert replies(result) == [{"$reply": None}] and "no handler" in result.stderr


def test_console_and_standard_streams(module):
    result = module("console", stdin=b"1\n")
    assert replies(result) == [1]
    assert result.stderr == "red \\u001b[31m\nsource: [0,0]\nprinted; input gives -1\n"


def test_messages_count_as_writes(module):
    result = module(options=["--max-write", "4"], stdin=b"1\n2\n3\n")
    assert (result.status, result.text) == (124, "1\n2\n")


# Vars, loops, and the end of a run

@pytest.mark.parametrize("arguments, expected", [
    ("references", ["done"]), ("strings", ["done"]), ("containers", ["done"]),
    ("input_events", ["done"]), ("loops", [1, 2, 3, 4, 5]), ("compute", ["computed"]),
    ("sleep 200", ["awake"]), ("sleep 3600000", []), ("delay 200", [7]), ("unattended_loop", []),
])
def test_scenario(module, arguments, expected):
    assert replies(module(*arguments.split())) == expected


def test_silence_is_explained(module):
    result = module(stdin=b"\n")
    assert replies(result) == [] and re.fullmatch(".*no message on standard input\n", result.stderr)
    assert "--frames" in module("animate", options=["--attr", "stop_after=1"]).stderr
    assert "--window or --events" in module("await_events").stderr
    assert module(options=["--max-write", "0"]).expect_success().stderr == ""


def test_a_far_callback_is_still_work(module):
    assert module("delay", 3600000, options=["--timeout", "0.3"]).status == 124


def test_a_busy_loop_gets_input(module):
    assert module("busy", stdin=b"9\n").status == 9


def test_awkward_vars(module):
    result = module("awkward")
    assert replies(result) == [[[0, 0], [0, 0]], None, None, None, None]
    assert re.findall("itself|released", result.stderr) == ["itself", "released", "released"]


def test_records_count_as_memory(module):
    options = ["--memory", "24M"]
    assert replies(module("explosion", options=options)) == ["done"]
    result = module("hoard", options=options)
    assert result.status == 125 and "memory limit" in result.stderr


def resident_mib():
    return report()["peak_resident_bytes"] / 2**20


@pytest.mark.parametrize("make_line", [
    lambda: b"[" + b'{"a":1},' * 500000 + b"1]", lambda: b"[" + b"0," * 4000000 + b"0]",
    lambda: b"[" * 2000000, lambda: b'"' + b"a" * 2**25 + b'"',
    lambda: b"{" + b"".join(b'"%d":0,' % key for key in range(400000)) + b'"":0}',
], ids=["dictionaries", "numbers", "depth", "string", "keys"])
def test_a_message_counts_as_memory_while_it_is_read(module, make_line):
    result = module(options=["--memory", "32M", "--report", "report.json"], stdin=make_line())
    assert result.status == 125 and "does not fit" in result.stderr and "limit" in result.stderr
    assert resident_mib() < 32


@pytest.mark.parametrize("scenario", [[], ["handler"]])
def test_messages_that_fit_one_at_a_time_do_not_pile_up(module, scenario):
    sent = lines_of("a" * 2**22) * 10
    assert module(*scenario, options=["--memory", "32M"], stdin=sent).stdout == sent


def test_posting_needs_no_memory(module):
    result = module("repeat", 2**24, options=["--memory", "32M"], stdin=b'{"$bytes":"AAAA"}')
    assert replies(result) == [{"$bytes": base64.b64encode(bytes(2**24)).decode()}]


@pytest.mark.parametrize("kept_one_in, least_left", [(2**17, 32), (16, 1)])
def test_freed_records_are_given_back_or_counted(module, kept_one_in, least_left):
    result = module("recycle", kept_one_in, options=["--memory", "64M", "--report", "report.json"])
    assert replies(result)[0] >= least_left and resident_mib() < 64


def test_saving_a_frame_takes_little_memory(module):
    module("large_frame", options=["--report", "report.json"]).expect_success()
    without_saving = resident_mib()
    module("large_frame", options=["--report", "report.json", "--frames", "."]).expect_success()
    assert Path("frame-000001.png").stat().st_size > 2**22 and resident_mib() < without_saving + 3


def test_bad_pointer(module):
    result = module("bad_pointer")
    assert result.status == 134 and "in a Pepper call" in result.stderr


# Starting

def test_attributes(module, image):
    options = ["--attr", "a=b=c", "--attr", "flag", "--attr", "SRC=mine", "--size", "30x20"]
    assert replies(module("attributes", "--two", options=options)) == [{
        "type": "application/x-pnacl", "width": "30", "height": "20", "SRC": "mine", "a": "b=c",
        "flag": "", "ARG0": str(image), "ARG1": "attributes", "ARG2": "--two"}]


def test_the_first_instance_interface(module):
    assert replies(module(options=["-E", "OLD_INSTANCE=1"])) == [512, 512]


def test_documented_interfaces_exist(module):
    page = (ROOT / "docs/guides/pepper.md").read_text()
    rows = re.findall(r"^\| `(PPB_\w+)` \| ([\d., ]+) \|", page, re.MULTILINE)
    names = [f"{name};{version}" for name, versions in rows for version in versions.split(", ")]
    assert len(names) > 30
    assert replies(module("interfaces", stdin=lines_of(*names))) == [True] * len(names)


EVERY_SOCKET = ["PPB_WebSocket;1.0", "PPB_HostResolver;1.0", "PPB_TCPSocket;1.1",
                "PPB_UDPSocket;1.0"]


@pytest.mark.parametrize("names, told", [
    (["PPB_Var;9", "PPB_Var;8", "PPB_Var;9"], "PPB_Var;9"),
    (["PPB_VideoDecoder;1.1", "PPB_VideoDecoder(Dev);0.16", *EVERY_SOCKET,
      "PPB_AudioInput(Dev);0.4"],
     "video decoding (PPB_VideoDecoder;1.1), capture (PPB_AudioInput(Dev);0.4)"),
    (EVERY_SOCKET[1:3], "sockets (PPB_HostResolver;1.0)"),
    ([*EVERY_SOCKET, "PPB_Memory(Dev);0.1"], None),
    (["a b\x1b", *"cdef"], "a?b?, c, d and 2 more, which --report lists"),
])
def test_missing_interfaces(module, names, told):
    result = module("interfaces", options=["--report", "report.json"], stdin=lines_of(*names))
    assert replies(result) == [False] * len(names)
    listed = [re.sub("[ \x1b]", "?", name) for name in dict.fromkeys(names)]
    assert report()["missing_interfaces"] == listed
    assert result.stderr.endswith(f"interfaces: {told}\n") if told else result.stderr == ""


def test_failure_names_what_was_missing(module):
    result = module("PPB_Font(Dev);0.6")
    assert result.status == 126
    assert re.fullmatch(r".*DidCreate.*PPB_Font\(Dev\);0.6\n", result.stderr)


@pytest.mark.parametrize("options", [
    "--size 10", "--size 0x5", "--size 5x", "--size 99999x1", "--frame-count 0", "--attr =x",
    "--last-frame", "--frames /dev/null/frames"])
def test_bad_options(module, options):
    result = module(options=options.split())
    assert result.status == 125 and result.stderr


def manifest(url):
    return json.dumps({"program": {"portable": {"pnacl-translate": {"url": url}}}})


def test_manifest(run, pexe):
    Path("site/sub").mkdir(parents=True)
    shutil.copy(pexe, "site/sub/my app.pexe")
    Path("site/app.nmf").write_text("\ufeff" + manifest("sub/my%20app.pexe?v=19#x") + "\r\n\x1a")
    assert replies(run("site/app.nmf", stdin=b"1\n")) == [1]


@pytest.mark.parametrize("text", [
    b'// a "quote\n/* two\n * lines **/ { "program" /**/ : %s } // the end',
    b'{ // caf\xe9, with old line ends\r"program": %s, /*/ " */ "a": "/* \\" // \\\\"}',
    b'{"program": 1, "size": 100000000000000000000, "name": "a\\u0000", "program": %s}',
])
def test_manifest_with_comments_and_other_members(run, pexe, text):
    shutil.copy(pexe, "app.pexe")
    Path("app.nmf").write_bytes(text % b'{"portable": {"pnacl-translate": {"url": ".//app.pexe"}}}')
    assert replies(run("app.nmf", stdin=b"1\n")) == [1]


@pytest.mark.parametrize("text, complaint", [
    ('{"program": {"x86-64": {"url": "app.nexe"}}}', "only nexes"), ("[]", "names no pexe"),
    ("{\n,}", "not JSON: line 2"), (manifest("absent.pexe?v=1"), "absent.pexe, which"),
    (manifest("https://example.invalid/app.pexe"), "not a local file"),
    ("/* one\ntwo */ {\n,}", "not JSON: line 3"), ("{ /* never closed }", "not JSON: line 1"),
    ("[" + "{}," * 100000 + "1]", "100000 values"), (manifest("app.pexe\0"), "not a file's name"),
], ids=lambda value: value[:20])
def test_bad_manifest(run, text, complaint):
    Path("app.nmf").write_text(text)
    result = run("app.nmf")
    assert result.status == 126 and complaint in result.stderr


# Painting

def read_png(path):
    """Gives rows of pixels. The host does not filter its rows."""
    data, packed, offset = Path(path).read_bytes(), b"", 8
    width, height, _, kind = struct.unpack_from(">IIBB", data, 16)
    while offset < len(data):
        size, name = struct.unpack_from(">I4s", data, offset)
        packed += data[offset + 8:offset + 8 + size] if name == b"IDAT" else b""
        offset += size + 12
    raw, step = zlib.decompress(packed), {2: 3, 6: 4}[kind]
    rows = [raw[y * (width * step + 1):][:width * step + 1] for y in range(height)]
    assert not any(row[0] for row in rows)
    return [[tuple(row[x:x + step]) for x in range(1, len(row), step)] for row in rows]


def saved_frames():
    return {path.name: read_png(path) for path in Path("out/frames").iterdir()}


def numbered_frames(*numbers):
    return {f"frame-{number:06}.png": [[(0, 0, number % 256)] * 3] * 2 for number in numbers}


@pytest.mark.parametrize("options, status, kept", [
    ("--frame-count 3", 0, [1, 2, 3]),
    ("--attr stop_after=2", 0, [1, 2]),
    ("--last-frame --frame-count 1000", 0, [1000]),
    ("--last-frame --attr stop_after=7", 0, [7]),
    ("--last-frame --attr exit_after=7", 3, [7]),
])
def test_frames(module, options, status, kept):
    result = module("animate", options=["--frames", "out/frames", "--size", "3x2",
                                        "--report", "report.json", *options.split()])
    assert (result.status, result.stderr) == (status, "")
    assert saved_frames() == numbered_frames(*kept) and report()["frames"] == kept[-1]


def test_a_limit_leaves_only_whole_frames(module):
    options = ["--frames", "out/frames", "--size", "3x2", "--max-write", "1000"]
    assert module("animate", options=options).status == 124
    count = len(saved_frames())
    assert count > 1 and saved_frames() == numbered_frames(*range(1, count + 1))


def test_frames_are_counted_without_a_folder(module):
    module("animate", options=["--frame-count", "5"]).expect_success()
    assert not list(Path().iterdir())


def test_painting_and_scrolling(module):
    result = module("compose", options=["--frames", "."])
    assert replies(result) == [0] and result.stderr.count("ignoring PaintImageData") == 1
    red, blue, clear = (255, 0, 0, 255), (0, 0, 255, 128), (0, 0, 0, 0)
    assert read_png("frame-000001.png") == [[red, blue, clear], [clear] * 3, [clear, red, blue]]


# Files and URLs

def test_files(module):
    result = module("files", options=["--dir", ".:/"])
    assert replies(result) == ["done"] and "has no message loop" in result.stderr
    assert Path("a/kept").read_text() == "hallo!" and not Path("a/b").exists()


def test_file_system_needs_a_grant(module):
    result = module("create_file")
    assert replies(result) == [-7, -7] and "--dir FOLDER:/" in result.stderr
    assert replies(module("create_file", options=["--ro-dir", ".:/"])) == [0, -7]
    assert not Path("new").exists()


def test_callbacks_are_aborted(module):
    assert replies(module("aborts", options=["--dir", ".:/"])) == [0, -3, -5]


def start_with_stuck_disk(*command):
    """Each fsync of the child waits until the returned descriptor is closed, and then fails."""
    def start():  # in a thread of its own, as a filter cannot be taken off
        allow, notify = 0x7fff0000, 0x7fc00000
        seccomp = ctypes.CDLL("libseccomp.so.2")
        seccomp.seccomp_init.restype = ctypes.c_void_p
        rules = ctypes.c_void_p(seccomp.seccomp_init(allow))
        fsync = seccomp.seccomp_syscall_resolve_name(b"fsync")
        if seccomp.seccomp_rule_add_array(rules, notify, fsync, 0, None) != 0 \
                or seccomp.seccomp_load(rules) != 0:
            pytest.skip("this kernel cannot hold a system call for a listener")
        listener = os.dup(seccomp.seccomp_notify_fd(rules))
        os.close(seccomp.seccomp_notify_fd(rules))
        seccomp.seccomp_reset(None, allow)  # or the library gives the same descriptor next time
        pipe = subprocess.PIPE
        return subprocess.Popen(command, stdin=pipe, stdout=pipe, bufsize=0), listener
    with ThreadPoolExecutor() as pool:
        return pool.submit(start).result()


@pytest.mark.parametrize("scenario", ["flush", "blocking_flush"])
def test_a_slow_operation_holds_up_nothing(image, scenario):
    child, disk = start_with_stuck_disk(BIN / "pnacl-run", "--timeout", "100", "--dir", ".:/",
                                        "--image", image, scenario)
    with child:
        assert child.stdout.readline() == b"0\n"
        for number in range(20):
            child.stdin.write(lines_of(number))
            assert child.stdout.readline() == lines_of(number)
        child.stdin.close()
        with pytest.raises(subprocess.TimeoutExpired):  # every thread waits, but it is not idle
            child.wait(0.2)
        os.close(disk)
        assert (child.stdout.read(), child.wait()) == (lines_of("flushed", -2), 0)


def test_a_slow_operation_does_not_hold_up_the_limits(image):
    child, disk = start_with_stuck_disk(BIN / "pnacl-run", "--timeout", "0.5", "--dir", ".:/",
                                        "--image", image, "flush")
    assert b"flushed" not in child.communicate()[0] and child.returncode == 124
    os.close(disk)


def test_a_flush_outlasts_its_file(module):
    assert replies(module("flush", options=["--dir", ".:/"])) in (
        [0, "flushed", 0], ["flushed", 0, 0])


def test_a_loop_that_is_destroyed_during_an_operation(module):
    assert replies(module("lose_loop", options=["--dir", ".:/"])) == [-51]


def test_a_message_can_hold_the_file_system(module):
    message = lines_of([{"$resource": "filesystem"}])
    assert replies(module("receive_file_system", options=["--dir", ".:/"], stdin=message)) == [0]
    assert Path("new").exists()


FOUND, NOT_FOUND = [200, "Content-Length: 8\n", "contents"], [404, "Content-Length: 0\n", ""]


@pytest.mark.parametrize("url, method, options, expected", [
    ("data/a%20b.txt?v=1#top", "GET", [], FOUND),
    ("/data/../data/./a b.txt", "", [], FOUND),
    ("data/a b.txt", "GET", ["--attr", "to_file=1"], FOUND),
    ("data/a b.txt", "HEAD", [], FOUND[:2] + [""]),
    ("data/a b.txt", "POST", [], [405] + NOT_FOUND[1:]),
    ("absent", "GET", [], NOT_FOUND), ("data", "GET", [], NOT_FOUND),
    ("../secret", "GET", [], NOT_FOUND), ("%2e%2e%2fsecret", "GET", [], NOT_FOUND),
    ("link", "GET", [], NOT_FOUND),
    ("http://example.invalid/", "GET", [], [-7]), ("//example.invalid/", "GET", [], [-7]),
])
def test_fetch(module, url, method, options, expected):
    Path("site/data").mkdir(parents=True)
    Path("site/data/a b.txt").write_text("contents")
    Path("secret").write_text("secret")
    Path("site/link").symlink_to("../secret")
    result = module("fetch", url, method, options=["--ro-dir", "site:/", *options])
    assert replies(result) == expected
    assert (url in result.stderr) == (expected[0] != 200)


def test_fetch_needs_a_grant(module):
    result = module("fetch", "logo.png", "GET")
    assert replies(result) == NOT_FOUND and re.search("logo.png.*--ro-dir FOLDER:/", result.stderr)
