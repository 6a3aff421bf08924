"""Each page's C++ is built with the README's command, and its Python is then run."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *ROOT.glob("examples/*/README.md")]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


@pytest.mark.parametrize(
    "page", [p for p in PAGES if blocks(p, "cpp") or blocks(p, "python")], ids=lambda p: p.name
)
def test_examples_run(page, tmp_path):
    (tmp_path / "kernels.cc").write_text("\n".join(blocks(page, "cpp")))
    (tmp_path / "example.py").write_text("\n".join(blocks(page, "python")))
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    build = blocks(ROOT / "README.md", "sh")[0]
    subprocess.run(build, shell=True, cwd=tmp_path, env={**os.environ, "PATH": path}, check=True)
    subprocess.run([sys.executable, "example.py"], cwd=tmp_path, check=True)


def test_links_lead_somewhere():
    for page in PAGES:
        prose = re.sub(r"^```.*?^```", "", page.read_text("utf-8"), flags=re.M | re.S)
        for target, anchor in re.findall(r"\]\(([^)#]+)#?([^)]*)\)", prose):
            file = page.parent / target
            assert file.exists(), f"{page.name} links to {target}"
            if anchor:
                assert f"# {anchor.replace('-', ' ')}\n" in file.read_text("utf-8").lower().replace(
                    "-", " "
                )
