"""Opens `infodim report`'s page in a real browser."""

import html
import json
import os
import re
import shutil
import subprocess

import pytest
from conftest import answer, infodim

CHROMIUM = shutil.which("chromium")
if not CHROMIUM:
    pytest.skip("chromium is not on PATH, so the report cannot be opened", allow_module_level=True)

NAME = '<b>&"x"'
EXPERIMENT = f"""\
name: '{NAME}'
data: {{source: ising, L: [4, 5], T: [0, 1.8, 2.2, 2.6, 3.0, 4.5], N: 400}}
estimator: {{method: [neural, exact], kz: 4, width: 16, head_width: 16}}
training: {{epochs: 8, batch: 32, learning_rate: 0.01}}
seeds: 2
"""

# The page has no script of its own. This one reports what the browser made of it.
PROBE = """<script>
addEventListener("load", () => {
  const ink = (image) => {
    const canvas = new OffscreenCanvas(image.naturalWidth, image.naturalHeight).getContext("2d");
    canvas.drawImage(image, 0, 0);
    const pixels = canvas.getImageData(0, 0, image.naturalWidth, image.naturalHeight).data;
    let coloured = 0;
    for (let i = 0; i < pixels.length; i += 4) coloured += pixels[i] !== pixels[i + 2];
    return coloured;
  };
  const figures = [...document.querySelectorAll("figure")];
  document.body.dataset.seen = JSON.stringify({
    title: document.title,
    heading: document.querySelector("h1").textContent,
    injected: document.querySelectorAll("b").length,
    ink: Object.fromEntries(figures.map((figure) => [figure.id, ink(figure.querySelector("img"))])),
  });
  console.log("probed");
});
</script>"""


def open_page(page, folder):
    """Opens a copy, away from its figures' files. Returns what the probe saw, and the console's lines."""
    (folder / "alone.html").write_text(page.read_text() + PROBE)
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update"
    flags += " disable-sync enable-logging=stderr dump-dom" + (" no-sandbox" if os.geteuid() == 0 else "")
    words = [CHROMIUM, *(f"--{flag}" for flag in flags.split()), f"--user-data-dir={folder / 'profile'}"]
    result = subprocess.run([*words, (folder / "alone.html").as_uri()], capture_output=True, text=True, timeout=120)
    seen = re.search(r'data-seen="([^"]*)"', result.stdout)
    assert seen, result.stderr
    return json.loads(html.unescape(seen[1])), re.findall(r'CONSOLE.*?\] "(.*?)"', result.stderr)


def test_every_figure_is_drawn_and_names_stay_text(tmp_path):
    (tmp_path / "experiment.yaml").write_text(EXPERIMENT)
    infodim("run", tmp_path / "experiment.yaml", "-o", tmp_path / "store.h5")
    out = tmp_path / "report"
    assert answer("report", tmp_path / "store.h5", "-o", out)["report"] == str(out / "index.html")

    seen, console = open_page(out / "index.html", tmp_path)
    assert console == ["probed"]
    assert (seen["title"], seen["heading"], seen["injected"]) == (NAME, NAME, 0)
    assert {f"{name}-method=neural" for name in ("information", "dimension", "training", "observables")} <= set(
        seen["ink"]
    )
    assert {"information-method=exact", "sweep-L"} <= set(seen["ink"])
    assert set(seen["ink"]) == {path.stem for path in out.glob("*.png")} == {path.stem for path in out.glob("*.pdf")}
    assert min(seen["ink"].values()) > 200
    assert [line["size"] for line in json.loads((out / "bundle.json").read_text())["sections"][0]["exact"]] == [4, 5]


def test_a_single_task_still_gets_a_report(small, tmp_path):
    infodim("run", small, "-o", tmp_path / "store.h5", "--set", "L=4", "--set", "T=2", "--set", "seeds=1")
    infodim("report", tmp_path / "store.h5", "-o", tmp_path)
    assert "No fit is possible" in (tmp_path / "index.html").read_text()
    assert (tmp_path / "information.pdf").exists()
