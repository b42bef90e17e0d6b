"""The manual's links lead somewhere, and what it tells a newcomer to type works."""

import re
import shlex

import numpy as np
import pytest
import trt_logs
from program import ROOT, package

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("examples/*/README.md"))]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w\- ]", "", heading).lower().replace(" ", "-") for heading in headings}


def blocks(page, language):
    return re.findall(f"```{language}\n(.*?)```", (ROOT / page).read_text(), re.S)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`|^    [^\n]*", "", page.read_text(), flags=re.S | re.M)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_leads_to_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in ROOT.glob("docs/*.md") if f"(docs/{page.name})" not in readme] == []


def test_the_first_commands_bring_the_demo_to_the_dla(tandem):
    (tandem.folder / "examples").symlink_to(ROOT / "examples")
    for line in blocks("README.md", "sh")[0].splitlines()[1:]:
        tandem.run(*shlex.split(line, comments=True)[1:])
    assert (tandem.folder / "report.html").exists()
    assert tandem.json("check", "fixed.onnx")["verdict"] == "dla"


def test_the_python_examples_run(tmp_path, monkeypatch):
    package()
    monkeypatch.chdir(tmp_path)
    trt_logs.save_net("model.onnx")
    samples = np.random.default_rng(0).uniform(-1, 1, (4, 3, 16, 16)).astype(np.float32)
    np.save("samples.npy", samples)
    names = {"image": samples[:1]}
    for code in blocks("README.md", "python") + blocks("docs/python.md", "python"):
        exec(code, names)
        assert [output.shape for output in names.pop("outputs").values()] == [(1, 8, 14, 14)]
