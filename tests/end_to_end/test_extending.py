"""The excerpts in docs/extending.md are the source's own."""

import re

import pytest
from program import ROOT

PAGE = ROOT / "docs/extending.md"


def excerpts():
    """Each is from the last file that is linked before it."""
    parts = re.split(r"^```(?:cpp)?\n", PAGE.read_text(), flags=re.MULTILINE)
    return [
        (re.findall(r"\]\(\.\./(\S+)\)", prose)[-1], code)
        for prose, code in zip(parts[:-1:2], parts[1::2], strict=True)
    ]


@pytest.mark.parametrize(("path", "code"), excerpts(), ids=[path for path, _ in excerpts()])
def test_an_excerpt_is_in_its_file(path, code):
    rest = " ".join((ROOT / path).read_text().split())
    for piece in code.split("// ..."):
        _, found, rest = rest.partition(" ".join(piece.split()))
        assert found, piece
