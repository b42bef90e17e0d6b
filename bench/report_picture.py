"""Remakes docs/report.png: the page of `check` for a ShuffleNetV2, with a node on the GPU selected."""

import io
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnx
from common import ROOT, TANDEM
from PIL import Image

sys.path.append(str(ROOT / "tests/end_to_end"))
import zoo
from browser import start_browser, wait_for_paint


def shufflenet_v2(net: zoo.Net, x: str) -> list[str]:
    def branch(x: str, channels: int, stride: int) -> str:
        return net.conv(net.depthwise(net.conv(x, channels), 3, stride, act=""), channels)

    x = net.pool(net.conv(x, 24, 3, 2), 3, 2, 1)
    for half, units, size in [(58, 4, 28), (116, 8, 14), (232, 4, 7)]:
        for unit in range(units):
            kept, worked = net.split(x, [half, half]) if unit else [net.conv(net.depthwise(x, 3, 2, act=""), half), x]
            x = net.concat([kept, branch(worked, half, 1 if unit else 2)])
            x = net.op("Transpose", net.op("Reshape", x, [1, 2, half, size, size]), perm=[0, 2, 1, 3, 4])
            x = net.op("Reshape", x, [1, 2 * half, size, size])
    return [net.classifier(net.conv(x, 1024), 1000)]


def with_palette(picture: Image.Image) -> Image.Image:
    """In 256 colours, for its size. The commonest stay exact, or the backgrounds would take on a tint."""
    pixels = np.asarray(picture).reshape(-1, 3)
    colours, places, counts = np.unique(pixels, axis=0, return_inverse=True, return_counts=True)
    spread = np.reshape(picture.quantize(224, Image.Quantize.MAXCOVERAGE).getpalette() or [], (-1, 3))[:224]
    palette = np.concatenate([colours[np.argsort(-counts)[:32]], spread]).astype(np.int32)
    nearest = np.square(colours[:, None] - palette).sum(axis=2).argmin(axis=1).astype(np.uint8)
    result = Image.fromarray(nearest[places].reshape(picture.height, picture.width))
    result.putpalette(palette.astype(np.uint8).tobytes())
    return result


def main() -> None:
    # The environment's fonts, so that the picture is the same on every machine.
    os.environ["FONTCONFIG_FILE"] = str(ROOT / "build/env/etc/fonts/fonts.conf")
    with tempfile.TemporaryDirectory() as folder, start_browser() as browser:
        onnx.save(zoo.build(shufflenet_v2, [1, 3, 224, 224]), Path(folder) / "shufflenet_v2.onnx")
        subprocess.run(
            [TANDEM, "check", "shufflenet_v2.onnx", "--html", "page.html"],
            cwd=folder,
            check=True,
            stdout=subprocess.DEVNULL,
        )
        browser.get((Path(folder) / "page.html").as_uri())
        browser.execute_script("page.select(page.view.graph.causes[0].vertices[4])")
        browser.execute_script("page.view.zoom(1)")
        wait_for_paint(browser)
        picture = Image.open(io.BytesIO(browser.get_screenshot_as_png())).convert("RGB")
    with_palette(picture).save(ROOT / "docs/report.png", optimize=True)


if __name__ == "__main__":
    main()
