"""Input, sound and virtual time with no window: --events, --audio and --virtual-time."""
import json
from pathlib import Path

import pytest

from harness import compile_c, tool
from playing import PIANO, PROBE, loudness, read_sound, write_events

GREETING = ["view 512x512 scale 1 fullscreen 0", "focus 1"]
TIME = [pytest.param(["--virtual-time"], id="virtual"), pytest.param([], id="real")]


@pytest.fixture
def play(run):
    """Gives what the probe said after its greeting."""
    def play_events(*events, options=("--virtual-time",)):
        result = run(PROBE, level=0, options=[*write_events(events), *options]).expect_success()
        lines = [json.loads(line) for line in result.text.splitlines()]
        assert (lines[:2], result.stderr) == (GREETING, "")
        return lines[2:]
    return play_events


def event(kind, **fields):
    return {"type": kind, **fields}


def at(frame, message):
    return {"frame": frame, "message": message}


# Input

@pytest.mark.parametrize("steps", [
    [(event("mouseenter", x=1, y=1), "mouseenter at 1,1 by 0,0 button -1 clicks 0 mod 0"),
     (event("mousemove", x=10, y=20), "mousemove at 10,20 by 9,19 button -1 clicks 0 mod 0"),
     (event("mousedown", button=2), "mousedown at 10,20 by 0,0 button 2 clicks 1 mod 100"),
     (event("contextmenu"), "contextmenu at 10,20 by 0,0 button -1 clicks 0 mod 100"),
     (event("mousemove", movementX=-3), "mousemove at 10,20 by -3,0 button 2 clicks 0 mod 100"),
     (event("mouseup", button=2, clicks=2), "mouseup at 10,20 by 0,0 button 2 clicks 2 mod 0"),
     (event("mouseleave"), "mouseleave at 10,20 by 0,0 button -1 clicks 0 mod 0"),
     (event("wheel", down=2), "wheel 0,-106 ticks 0,-2")],
    [(event("keydown", key="ArrowLeft"), "keydown 37 ArrowLeft mod 0"),
     (event("keydown", key="?"), "keydown 191 Slash mod 1", "char 0 ? mod 1"),
     (event("keydown", key="ShiftRight"), "keydown 16 ShiftRight mod 1001"),
     (event("keydown", key="KeyA"), "keydown 65 KeyA mod 1", "char 0 A mod 1"),
     (event("keyup", key="ShiftRight"), "keyup 16 ShiftRight mod 1000"),
     (event("keydown", key="NumpadEnter"), "keydown 13 NumpadEnter mod 10", "char 0 \r mod 10"),
     (event("char", text="é😀"), "char 0 é mod 0", "char 0 😀 mod 0"),
     (event("keydown", key="ControlLeft"), "keydown 17 ControlLeft mod 802"),
     (event("keydown", key="c"), "keydown 67 KeyC mod 2")],
    [(event("touchstart", id=4, x=1.5, y=2), "touchstart 4 at 1.5,2 down 1 target 1"),
     (event("touchstart", id=5, x=3, y=4), "touchstart 5 at 3,4 down 2 target 2"),
     (event("touchend", id=4, x=5, y=6), "touchend 4 at 5,6 down 1 target 2"),
     (event("touchmove", id=5, x=7, y=8), "touchmove 5 at 7,8 down 1 target 1"),
     (event("touchcancel", id=5), "touchcancel 5 at 7,8 down 0 target 1")],
    [("request 2", "request 0"), (event("mousedown"),), (event("wheel"),),
     (event("keyup", key="F1"), "keyup 112 F1 mod 0"),
     ("request 0xffffff", "request -12"), (event("wheel", right=1), "wheel -53,0 ticks -1,0")],
    [("create", "mouseup at 1,2 by 3,4 button 2 clicks 3 mod 1", "wheel 5,6 ticks 7,8",
      "rawkeydown 65 hihi mod 2", "touchmove 9 at 5,6 down 0 target 0", "ime hi 1 2",
      "wrong type 0")],
    [(event("resize", width=30, height=40, scale=2), "view 30x40 scale 2 fullscreen 0"),
     (event("resize", width=30, height=40, scale=2),),
     (event("blur"), "focus 0"), (event("blur"),), (event("focus"), "focus 1"),
     ("fullscreen 1", "fullscreen 1", "view 30x40 scale 2 fullscreen 1"),
     ("fullscreen 1", "fullscreen 0")],
    [("lock", "locked 0"), ("unlock", "lock lost 0"), ("unlock",),
     ("lock", "locked 0"), (event("unlock"), "lock lost 0")],
    [("cursor 42", "cursor 1"), ("cursor 43", "cursor 0"), ("cursor 0 8", "cursor 0"),
     ("cursor -1 32", "cursor 1"), ("cursor -1 33", "cursor 0"), ("cursor -1 2", "cursor 0")],
    [("gamepad", "gamepads 0 connected 0 axes 0 0 buttons 0 0"),
     (event("gamepad", index=1, axes=[0, -0.5], buttons=[0, 0, 1]),),
     ("gamepad 1", "gamepads 2 connected 1 axes 4 -0.5 buttons 17 1"),
     (event("gamepad", index=1, connected=False),),
     ("gamepad 1", "gamepads 0 connected 0 axes 0 0 buttons 0 0")],
    [("play 440 22050 512", "playing 0"), ("play 440 44100 63", "playing 0"),
     ("stop", "stopped 0")],
], ids="mouse keys touch classes create view lock cursor gamepad bad_audio".split())
@pytest.mark.parametrize("time", TIME)
def test_events(play, steps, time):
    said = play(*[step[0] for step in steps], options=time)
    assert said == [line for step in steps for line in step[1:]]


@pytest.mark.parametrize("painter", ["animate", "animate_on_thread"])
@pytest.mark.parametrize("time", TIME)
def test_events_come_at_their_frames(play, painter, time):
    said = play(f"{painter} 9", at(3, "clocks"), "clocks", at(4, "clocks"), at(12, "clocks"),
                options=time)
    assert [" ".join(line.split()[:2]) for line in said] == [
        "frame 3", "frame 3", "frame 4", "painted 9", "frame 9"]


@pytest.mark.parametrize("text", [
    b'\xef\xbb\xbf{"type":"blur"}\r\n\r\n', b' \n\t{ "frame" : 2.0, "type": "BLUR" } ',
])
def test_events_as_people_save_them(run, text):
    Path("events").write_bytes(text)
    assert "focus 0" in run(PROBE, level=0, options=["--events", "events"]).expect_success().text


@pytest.mark.parametrize("text, complaint", [
    ('{"frame":2,"type":"blur"}\n\n{"frame":1,"type":"blur"}',
     "line 3: frame 1 comes after frame 2"),
    ('{"type":"keydown","key":"Left"}', 'no key "Left"'),
    ('{"type":"keydown"}', 'needs a string "key"'),
    ('{"type":"mousemove","X":1}', 'mousemove has no field "X"'),
    ('{"type":"mousedown","x":"1"}', '"x" must be a number'),
    ('{"type":"tap\\u001b"}', 'no type "tap?"'),
    ('{"frame":1.5,"type":"blur"}', "whole number"), ('{"frame":-1}', "from 0 to"),
    ('{"frame":1}', 'needs a "type" or a "message"'),
    ('{"type":"gamepad","axes":[2]}', "from -1 to 1"),
    ('[\n{"type":"blur"}\n]', "no list"), ('{"type":blur}', "line 1: it is not JSON"),
    ('{\n"type":"blur"}', "must end on the line"), ('{"type":"blur"}\r{}', "LF or CRLF"),
    ('{\0"\0', "UTF-16"),
    ('{"frame":1,"message":{"$bytes":"*"}}', "the message for frame 1"),
])
def test_bad_events(run, text, complaint):
    Path("events").write_text(text)
    result = run(PROBE, level=0, options=["--events", "events"])
    assert result.status == 125 and complaint in result.stderr and result.stderr.count("\n") == 1


def test_text_messages_in_events(run):
    options = ["--text", *write_events(["cursor 1"])]
    assert run(PROBE, level=0, options=options).expect_success().text.endswith("\ncursor 1\n")


# Virtual time

def test_every_clock_advances_a_sixtieth_at_each_frame(play):
    first, last, end = play("clocks", "animate 121", at(121, "clocks"))
    assert first.startswith("frame 0 at 0.0: 1420070400 1420070400 100 0 ")
    assert last.startswith("frame 121 at 2000.0: 1420070402 1420070402 102 2000 ")
    assert end == "painted 121 in 2016.7"


def test_random_bytes_repeat_only_in_virtual_time(play):
    def chances(options):
        return [line.split()[-1] for line in play("clocks", "clocks", options=options)]
    first = chances(["--virtual-time"])
    assert first == chances(["--virtual-time"]) and len({*first, *chances([])}) == 4


def test_sleepers_and_timers_take_turns(play):
    assert play("sleeper 2000", "sleeper 3000", "timer 3600000") == [
        "slept 2000 at 2000", "slept 3000 at 3000", "slept 2000 at 4000", "slept 2000 at 6000",
        "slept 3000 at 6000", "slept 3000 at 9000", "rang at 3600000"]


def test_waiting_in_a_loop_makes_time_pass(play):
    assert play("spin 50") == ["rang at 50"]
    assert play("animate 4", "poll")[0].startswith("painted 4 in 6")


def test_a_console_program_has_virtual_time_too(run):
    program = compile_c("#include <time.h>\n#include <unistd.h>\n"
                        "int main(void) { sleep(86400); return time(0) != 1420156800; }")
    run(program, options=["--virtual-time", "--timeout", "100"]).expect_success()


# Sound

@pytest.mark.parametrize("rate, size, is_old",
                         [(44100, 4096, 1), (48000, 64, 0), (48000, 32768, 0)])
@pytest.mark.parametrize("ending", ["stop", "release"])
def test_a_tone(play, rate, size, is_old, ending):
    play(at(6, f"play 440 {rate} {size} {is_old}"), "animate 60", at(36, ending),
         options=["--virtual-time", "--audio", "tone.wav"])
    saved_rate, left, right = read_sound("tone.wav")
    silence, tone = left[:rate // 10], left[rate // 10:]
    assert saved_rate == rate and not any(silence) and list(right) == [-sample for sample in left]
    assert len(tone) % size == 0 and -size < len(tone) - rate * 29 // 60 <= size
    assert loudness(tone, rate, 440) == pytest.approx(8000, rel=0.01)


def test_two_tones_at_two_rates_are_mixed(play):
    play("play 440 44100 1024", "play 1000 48000 500", "animate 30",
         options=["--virtual-time", "--frame-count", "30", "--audio", "both.wav"])
    rate, left, _ = read_sound("both.wav")
    heard = [loudness(left[:rate // 4], rate, pitch) for pitch in (440, 1000, 1000 * 44100 / 48000)]
    assert rate == 44100 and heard == pytest.approx([8000, 8000, 0], abs=150)


def test_sound_in_real_time_is_whole_when_a_limit_ends_it(run):
    options = [*write_events(["play 440 44100 512"]), "--audio", "tone.wav", "--max-write", "20000"]
    result = run(PROBE, level=0, options=options)
    rate, left, _ = read_sound("tone.wav")
    assert result.status == 124 and "write limit" in result.stderr and len(left) == 9 * 512
    assert loudness(left, rate, 440) == pytest.approx(8000, rel=0.01)


def test_silence_and_a_file_that_cannot_be_made(play, run):
    play(options=["--audio", "none.wav"])
    assert len(read_sound("none.wav")[1]) == 0
    result = run(PROBE, level=0, options=["--audio", "absent/none.wav"])
    assert result.status == 125 and "cannot save the sound in absent/none.wav" in result.stderr


def test_a_refused_module_leaves_the_last_recording():
    Path("old.wav").write_text("precious")
    assert tool("pnacl-run", "--audio", "old.wav", "absent.pexe").status == 126
    assert Path("old.wav").read_text() == "precious"


# The example

def test_the_example_repeats_exactly(run):
    events = write_events([event("keydown", frame=5, key="h"), event("keyup", frame=25, key="h")])
    for name in "ab":
        run(PIANO, options=["--virtual-time", "--size", "64x48", "--frame-count", "40", *events,
                            "--frames", name, "--audio", f"{name}.wav"]).expect_success()
    first, second = ([path.read_bytes() for path in sorted(Path(name).iterdir())] for name in "ab")
    assert first == second and first[0] == first[4] != first[5]
    assert Path("a.wav").read_bytes() == Path("b.wav").read_bytes()
    rate, left, _ = read_sound("a.wav")
    assert loudness(left[rate // 6:rate // 3], rate, 440) == pytest.approx(4096, rel=0.01)


def test_a_module_that_nobody_watches_gets_a_hint(run):
    hint = run(PIANO, options=["--frame-count", "3"]).expect_success().stderr
    assert hint.count("\n") == 1 and "--window" in hint and "--frames" in hint
