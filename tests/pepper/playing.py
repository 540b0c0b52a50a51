"""What the tests of the player share. make/window.mk builds the modules."""
import array
import cmath
import json
import math
import wave
from pathlib import Path

from harness import BUILD

PROBE = BUILD / "tests/pepper/probe.pexe"
PIANO = BUILD / "examples/piano.pexe"


def write_events(events):
    """A string stands for a message."""
    lines = [json.dumps({"message": event} if isinstance(event, str) else event)
             for event in events]
    Path("events.jsonl").write_text("\n".join(lines) + "\n")
    return ["--events", "events.jsonl"]


def read_sound(path):
    """Gives the rate, the left samples and the right ones."""
    with wave.open(str(path)) as sound:
        assert (sound.getnchannels(), sound.getsampwidth()) == (2, 2)
        samples = array.array("h", sound.readframes(sound.getnframes()))
        assert Path(path).stat().st_size == 44 + 2 * len(samples)
        return sound.getframerate(), samples[::2], samples[1::2]


def loudness(samples, rate, pitch):
    """The amplitude of that pitch in the samples."""
    turn = 2j * math.pi * pitch / rate
    total = sum(sample * cmath.exp(turn * index) for index, sample in enumerate(samples))
    return 2 * abs(total) / len(samples)
