"""The `tandem` command: hands the process over to the program that the package carries."""

import os
import signal
import sys
from importlib.util import find_spec
from pathlib import Path


def main() -> None:
    # Python ignores this signal, and the program would inherit that and complain of every `| head`.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    if find_spec("tf2onnx"):
        os.environ.setdefault("TANDEM_PYTHON", sys.executable)
    os.execv(Path(__file__).with_name("bin") / "tandem", ["tandem", *sys.argv[1:]])


if __name__ == "__main__":
    main()
