"""What a command-line user expects of any program: help, suggestions, completion, colour, progress and Ctrl-C."""

import contextlib
import os
import pty
import re
import resource
import shlex
import shutil
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
import trt_logs
from network import Network
from PIL import Image
from program import BINARY, ROOT

COMMANDS = ["check", "fix", "calibrate", "compare", "explain", "board", "rules", "exec", "convert", "infer"]


def examples(tandem, *command):
    return re.findall(r"^  tandem (.*)", tandem.run(*command, "--help").stdout.partition("\nExamples:")[2], re.M)


def test_every_command_is_listed_here(tandem):
    assert tandem.run("--complete", "").stdout.split() == [*COMMANDS, "completion"]


@pytest.mark.parametrize("command", [[], *([name] for name in COMMANDS)])
def test_examples_get_past_the_flags(tandem, command):
    lines = examples(tandem, *command)
    assert len(lines) >= 2
    for line in lines:
        # The folder is empty, so that an example which is spelt right fails for its first file.
        result = tandem.run(*shlex.split(line), status=None)
        assert result.returncode == 0 or "No such file" in result.stderr, line


def test_examples_run(tandem):
    net = Network()
    x = net.op("Relu", net.conv(net.input(["N", 3, 32, 32], "input"), 3, 8))
    net.save(tandem.folder / "model.onnx", net.conv(x, 8, 4))
    np.save(tandem.folder / "samples.npy", net.array([4, 3, 32, 32]))
    net.array([1, 3, 32, 32]).tofile(tandem.folder / "input.raw")
    (tandem.folder / "photos").mkdir()
    Image.fromarray(net.array([40, 40, 3], np.uint8, 0, 255)).save(tandem.folder / "photos/a.png")
    (tandem.folder / "trtexec.log").write_text(trt_logs.ALL_ON_DLA)
    for command in ("calibrate", "fix", "compare", "explain", "exec"):
        for line in examples(tandem, command):
            tandem.run(*shlex.split(line), *["--duration=0"] * (command == "exec"))


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        ("chekc m.onnx", "tandem has no command chekc. Did you mean check?"),
        ("calib m.onnx", "Did you mean calibrate?"),
        ("--verison", "Did you mean --version?"),
        ("check m.onnx --bord nano", "tandem check has no flag --bord. Did you mean --board?"),
        ("check m.onnx --shape=x:1x3", "has no flag --shape. Did you mean --shapes?"),
        ("check m.onnx -json", "Did you mean --json?"),
        ("fix m.onnx --ouput f.onnx", "Did you mean --output?"),
        ("fix m.onnx -o f.onnx --splitHead", "Did you mean --split-head?"),
        ("exec --onnx=m.onnx --use_dla_core=0", "Did you mean --useDLACore?"),
        ("convert m.onnx --saveonnx f.onnx", "Did you mean --saveOnnx?"),
    ],
)
def test_a_mistyped_word_gets_a_suggestion(tandem, words, advice):
    assert advice in tandem.error(*words.split())


@pytest.mark.parametrize("words", ["check m.onnx --frobnicate", "deploy", "exec --onnx=m.onnx --fp8"])
def test_a_distant_word_gets_none(tandem, words):
    assert "Did you mean" not in tandem.error(*words.split())


@pytest.mark.parametrize(
    ("before", "typed", "expected"),
    [
        ("", "ex", "explain exec"),
        ("check", "--pre", "--precision"),
        ("check m.onnx --precision", "", "fp16 int8"),
        ("check --board", "xavier", "xavier-nx"),
        ("exec --backend =", "cu", "cuda"),
        ("rules", "conv-kern", "conv-kernel"),
        ("completion", "", "bash fish zsh"),
        # Nothing, so that the shell offers files.
        ("check", "", ""),
        ("check --json", "m", ""),
        ("check --calib", "", ""),
    ],
)
def test_bash_completes(before, typed, expected):
    words = shlex.join([str(BINARY), *before.split(), typed])
    script = f"""source <("$0" completion bash); COMP_WORDS=({words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
        _tandem "$0" "$1"; echo "${{COMPREPLY[*]}}" """
    assert subprocess.check_output(["bash", "-c", script, BINARY, typed], text=True).strip() == expected


def on_a_terminal(tandem, *arguments, **variables):
    ours, theirs = pty.openpty()
    environment = {"TERM": "xterm", **variables}
    with subprocess.Popen([BINARY, *arguments], cwd=tandem.folder, env=environment, stdout=theirs, stderr=theirs):
        os.close(theirs)
        output = b""
        with contextlib.suppress(OSError):
            while piece := os.read(ours, 4096):
                output += piece
    os.close(ours)
    return output.decode()


def test_colour_is_for_terminals_that_want_it(tandem):
    model = trt_logs.save_net(tandem.folder / "net.onnx")
    assert "\x1b[" in on_a_terminal(tandem, "check", model)
    assert "\x1b[" in on_a_terminal(tandem, "check", model, NO_COLOR="")
    assert "\x1b" not in on_a_terminal(tandem, "check", model, NO_COLOR="1")
    assert "\x1b" not in tandem.run("check", model).stdout


def test_long_work_shows_on_a_terminal_alone(tandem):
    arguments = ["exec", f"--onnx={trt_logs.save_net(tandem.folder / 'net.onnx')}", "--backend=cpu", "--duration=1.5"]
    assert "Building and timing: 1 s\r" in on_a_terminal(tandem, *arguments)
    assert tandem.run(*arguments).stderr == ""


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_an_interruption_leaves_no_child_and_no_folder(tandem, number, send):
    (scratch := tandem.folder / "scratch").mkdir()
    (tandem.folder / "net.tflite").write_bytes(b"\x1c\0\0\0TFL3")
    (python := tandem.folder / "python").write_text(f"#!/bin/sh\necho $$ >child\nexec {shutil.which('sleep')} 600\n")
    python.chmod(0o755)
    with subprocess.Popen(
        [BINARY, "check", "net.tflite"],
        cwd=tandem.folder,
        env={"TANDEM_PYTHON": str(python), "TMPDIR": str(scratch)},
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        child = tandem.folder / "child"
        wait_until(lambda: child.exists() and child.read_text())
        assert list(scratch.iterdir())
        send(process.pid, number)
        assert process.stderr.read() == (b"Interrupted.\n" if number == signal.SIGINT else b"")
    assert process.returncode == -number
    assert not list(scratch.iterdir())
    # An orphan that nobody has reaped has no command line.
    command_line = Path(f"/proc/{child.read_text().strip()}/cmdline")
    wait_until(lambda: not command_line.exists() or not command_line.read_bytes())


def test_a_limit_on_file_sizes_is_an_error_and_no_signal(tandem):
    model = trt_logs.save_net(tandem.folder / "net.onnx")
    result = tandem.run(
        "fix", model, "-o", "out.onnx", status=2, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (9, 9))
    )
    assert "out.onnx: cannot write the file" in result.stderr


def test_the_workflow_fails_for_a_model_that_leaves_the_dla(tandem):
    (command,) = re.findall(r"run: tandem (check .*)", (ROOT / "examples/github-actions.yml").read_text())
    trt_logs.save_net(tandem.folder / "model.onnx")
    assert "--require dla is not met" in tandem.run(*shlex.split(command), status=1).stderr
    assert (tandem.folder / "dla-report.html").exists()
