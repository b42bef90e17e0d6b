"""How long the page of `check --html` takes to load, to search and to answer a click, in headless Chromium.

Each time runs up to the next painted frame, and is the median of three.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import onnx
from common import ROOT, TANDEM, print_table

sys.path.append(str(ROOT / "tests/end_to_end"))
from browser import start_browser
from graph_shapes import SHAPES

ACTIONS = {
    "load": "start = 0",
    "search": "search.value = 'relu'; search.dispatchEvent(new Event('input'))",
    "click": "chips[chips.length >> 1].dispatchEvent(new Event('click', {bubbles: true}))",
    "zoom": "document.getElementById('zoom-out').click()",
}
TIMED = """
const [search, chips] = [document.getElementById('search'), document.querySelectorAll('.chip')];
let start = performance.now();
ACTION;
requestAnimationFrame(() => setTimeout(() => arguments[0](performance.now() - start)));
"""


def measure(browser: Any, counts: list[int], folder: Path) -> Iterator[dict[str, Any]]:
    model, page = folder / "model.onnx", folder / "page.html"
    for count in counts:
        for shape in SHAPES:
            onnx.save(shape(count), model)
            subprocess.run([TANDEM, "check", model, "--html", page], check=True, stdout=subprocess.DEVNULL)
            times: dict[str, list[float]] = {name: [] for name in ACTIONS}
            for _ in range(3):
                browser.get("about:blank")
                browser.get(page.as_uri())
                for name, action in ACTIONS.items():
                    times[name].append(browser.execute_async_script(TIMED.replace("ACTION", action)))
            medians = {name: statistics.median(values) for name, values in times.items()}
            yield {"shape": shape.__name__, "count": count, "size": page.stat().st_size / 1e6, **medians}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("counts", nargs="*", type=int, default=[2_000, 20_000], help="of nodes")
    columns = {"Graph": "{shape}", "Nodes": "{count:,}", "Page, MB": "{size:.1f}"}
    columns |= {f"{name.capitalize()}, ms": f"{{{name}:.0f}}" for name in ACTIONS}
    counts = parser.parse_args().counts
    with tempfile.TemporaryDirectory() as folder, start_browser() as browser:
        print_table(columns, measure(browser, counts, Path(folder)))


if __name__ == "__main__":
    main()
