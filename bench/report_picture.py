"""Remakes docs/report.png: the page of `check` for the tests' YOLOX-Nano, with a refused node selected."""

import io
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import onnx
from common import ROOT, TANDEM
from PIL import Image

sys.path.append(str(ROOT / "tests/end_to_end"))
import zoo
import zoo_detectors
from browser import start_browser, wait_for_paint


def main() -> None:
    # The environment's fonts, so that the picture is the same on every machine.
    os.environ["FONTCONFIG_FILE"] = str(ROOT / "build/env/etc/fonts/fonts.conf")
    with tempfile.TemporaryDirectory() as folder, start_browser() as browser:
        onnx.save(zoo.build(zoo_detectors.yolox_nano, [1, 3, 416, 416]), Path(folder) / "yolox_nano.onnx")
        subprocess.run([TANDEM, "check", "yolox_nano.onnx", "--html", "page.html"], cwd=folder, check=True)
        browser.get((Path(folder) / "page.html").as_uri())
        browser.execute_script("page.select(page.view.graph.causes[0].vertices[0])")
        wait_for_paint(browser)
        picture = Image.open(io.BytesIO(browser.get_screenshot_as_png())).convert("RGB")
    picture.quantize(256, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE).save(ROOT / "docs/report.png", optimize=True)


if __name__ == "__main__":
    main()
