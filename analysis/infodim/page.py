"""Saves a bundle's figures, and puts them on one self-contained page."""

import base64
import dataclasses
import io
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import jinja2
import matplotlib as mpl

from infodim import bottleneck, exponents, scaling, style, sweeps, temperature, training, verdict
from infodim.style import Drawing, Json


@dataclasses.dataclass(frozen=True)
class Saved:
    name: str
    caption: str
    png_base64: str
    inches: float


def write_whole(path: Path, content: bytes) -> None:
    """Leaves no file rather than a part, as on a full disk."""
    with path.open("wb", buffering=0) as file:
        try:
            while content:
                content = content[file.write(content) :]
        except OSError as error:
            path.unlink()
            sys.exit(f"infodim: cannot write {path}: {error.strerror}")


def save(drawings: Iterable[Drawing | None], folder: Path, suffix: str = "") -> list[Saved]:
    saved = []
    for drawing in filter(None, drawings):
        name = re.sub(r"[^A-Za-z0-9_-]", "_", drawing.name)[:60] + suffix
        png, pdf = io.BytesIO(), io.BytesIO()
        drawing.figure.savefig(png, format="png")
        drawing.figure.set_layout_engine("none")  # The layout, which takes most of the time, serves both files.
        drawing.figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
        write_whole(folder / f"{name}.png", png.getvalue())
        write_whole(folder / f"{name}.pdf", pdf.getvalue())
        encoded = base64.b64encode(png.getvalue()).decode()
        saved.append(Saved(name, drawing.caption, encoded, drawing.figure.get_figwidth()))
    return saved


def numbered(index: int) -> str:
    """The first group's figures have plain names."""
    return f"-{index + 1}" if index else ""


def section_drawings(section: Json, bundle: Json, is_first: bool) -> Iterator[Drawing | None]:
    is_classical = "mi_bits" not in section["lines"]
    yield temperature.information(section, bundle)
    yield temperature.dimension(section, bundle)
    yield temperature.counts(section, bundle)
    if is_classical:
        yield temperature.observables(section, bundle)
    for place, index in enumerate(section["fits"]):
        fit = bundle["fits"][index]
        if drawing := scaling.collapse(fit):
            yield dataclasses.replace(drawing, name=f"collapse-{fit['y']}") if place else drawing
    for quantity, found in section["peaks"].items():
        yield scaling.peaks(found, quantity, bundle["critical_temperature"], style.name_of("T"))
    yield training.training(section["examples"])
    # Other groups mostly share the first one's samples.
    if is_first and not is_classical:
        yield temperature.observables(section, bundle)
    if is_first or is_classical:
        yield temperature.crossings(section, bundle)


def save_exponents(bundle: Json, folder: Path) -> list[list[Saved]]:
    return [save(exponents.drawings(result), folder, numbered(i)) for i, result in enumerate(bundle["exponents"])]


def write_report(bundle: Json, folder: Path) -> None:
    # Earlier versions' bundles lack these.
    bundle.setdefault("exponents", [])
    bundle.setdefault(
        "headline", {"fit": 0, "groups": 1, "collapsing": any(f["collapses"] for f in bundle["fits"][:1])}
    )
    bundle["points"].setdefault("counts", [])
    with mpl.rc_context(style.SETTINGS):
        exponent_figures = save_exponents(bundle, folder)
        figures = [
            save(section_drawings(section, bundle, i == 0), folder, numbered(i))
            for i, section in enumerate(bundle["sections"])
        ]
        sweep_figures = save([training.training(bundle["examples"], "seed")], folder)
        for i, found in enumerate(bundle["sweeps"]):
            earlier = sum(other["setting"] == found["setting"] for other in bundle["sweeps"][:i])
            drawings = [sweeps.sweep(found, bundle["min_bits"]), training.training(found["examples"], found["setting"])]
            sweep_figures += save(drawings, folder, numbered(earlier))
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = templates.get_template("report.html").render(
        bundle, exponent_figures=exponent_figures, figures=figures, sweep_figures=sweep_figures
    )
    write_whole(folder / "index.html", page.encode())


def write_collapse(bundle: Json, folder: Path) -> None:
    with mpl.rc_context(style.SETTINGS):
        for i, fit in enumerate(bundle["fits"]):
            control = style.name_of("T") if fit["settings"] else style.plain(fit["control"])
            peaks = scaling.peaks(fit["peaks"], fit["y"], None, control)
            save([scaling.collapse(fit), peaks and dataclasses.replace(peaks, name="peak")], folder, numbered(i))


def write_exponents(bundle: Json, folder: Path) -> None:
    with mpl.rc_context(style.SETTINGS):
        save_exponents(bundle, folder)


def write_estimate(bundle: Json, folder: Path) -> None:
    with mpl.rc_context(style.SETTINGS):
        save(verdict.drawings(bundle["estimate"]), folder)


def write_bottleneck(bundle: Json, folder: Path) -> None:
    with mpl.rc_context(style.SETTINGS):
        save([bottleneck.plane(bundle["bottleneck"])], folder)
