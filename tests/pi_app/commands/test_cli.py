import importlib.metadata
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[3]
PLAY = ["play", "hazard", "--players", "Ann,Bob", "--json"]


def start(*args, python=("-m", "pi_app"), **options):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    command = [sys.executable, *python, *args]
    return subprocess.Popen(command, cwd=ROOT, text=True, **pipes | options)


@pytest.mark.parametrize("command", ["serve", "read", "watch", "play", "evaluate"])
def test_every_command_is_listed_and_has_help(dicewatch, command):
    assert f"\n  {command} " in dicewatch("--help").stdout
    assert f" {command} [OPTIONS]" in dicewatch(command, "-h").stdout


@pytest.mark.skipif(
    not list(importlib.metadata.distributions(name="dicewatch")),
    reason="dicewatch is not installed",
)
def test_version(dicewatch):
    assert dicewatch("--version").stdout == f"dicewatch {importlib.metadata.version('dicewatch')}\n"


def test_flags_alone_go_to_serve(dicewatch):
    assert dicewatch("--port", 1, "--help").stdout == dicewatch("serve", "--help").stdout


@pytest.mark.parametrize("args", [["juggle"], ["_faults"], ["--juggle"], ["read"], ["watch"]])
def test_wrong_usage_is_status_2(dicewatch, args):
    result = dicewatch(*args)
    assert (result.exit_code, result.stdout) == (2, "")
    assert "Error: " in result.stderr


@pytest.mark.slow
def test_play_does_not_load_opencv():
    with start(*PLAY, python=("-X", "importtime", "-m", "pi_app")) as process:
        _, imports = process.communicate("")
    assert process.returncode == 0
    assert " rules" in imports
    assert " cv2" not in imports


@pytest.mark.slow
def test_ctrl_c_is_quiet():
    # A shell that runs the tests in the background would hand down an ignored SIGINT.
    with start(*PLAY, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as process:
        print("3 4", file=process.stdin, flush=True)
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert process.wait() == 130
        assert process.stderr.read() == ""


@pytest.mark.slow
def test_a_closed_pipe_is_quiet():
    with start(*PLAY) as process:
        process.stdout.close()
        _, errors = process.communicate("3 4\n")
    assert (process.returncode, errors) == (141, "")


@pytest.mark.slow
@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_is_one_line():
    environment = os.environ | {"DICEWATCH_DEBUG": ""}
    with Path("/dev/full").open("w") as full, start(*PLAY, stdout=full, env=environment) as process:
        _, errors = process.communicate("3 4\n")
    assert (process.returncode, errors) == (1, "Error: No space left on device.\n")
