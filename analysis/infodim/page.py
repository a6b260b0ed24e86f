"""Saves a bundle's figures, and puts them on one self-contained page."""

import base64
import dataclasses
import io
import itertools
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import jinja2

from infodim import (
    bottleneck,
    exponents,
    inspection,
    labels,
    order,
    scaling,
    style,
    sweeps,
    temperature,
    training,
    verdict,
)
from infodim.style import Drawing, Json


@dataclasses.dataclass(frozen=True)
class Saved:
    name: str
    caption: str
    png_base64: str
    inches: float


def file_name(name: str, group: str, taken: set[str]) -> str:
    """Such as collapse-kz=8_noise=0.5. Where settings are too long to tell two apart, a number does."""
    stem = re.sub(r"[^A-Za-z0-9_=.+-]", "_", f"{name[:60]}-{group[:120]}" if group else name[:60])
    free = next(own for n in itertools.count(1) if (own := f"{stem}-{n}" if n > 1 else stem).lower() not in taken)
    taken.add(free.lower())
    return free


def save(
    drawings: Iterable[Drawing | None], folder: Path, group: str = "", taken: set[str] | None = None
) -> list[Saved]:
    """`group` goes into each name and title. `taken` holds the names of the folder's other figures, and grows."""
    saved, taken = [], set() if taken is None else taken
    for drawing in filter(None, drawings):
        name = file_name(drawing.name, group, taken)
        labels.fit(drawing.figure)
        if title := drawing.title or group:
            labels.entitle(drawing.figure, style.plain(title))
        png, pdf = io.BytesIO(), io.BytesIO()
        drawing.figure.savefig(png, format="png")
        drawing.figure.set_layout_engine("none")  # The layout, which takes most of the time, serves both files.
        drawing.figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
        (folder / f"{name}.png").write_bytes(png.getvalue())
        (folder / f"{name}.pdf").write_bytes(pdf.getvalue())
        encoded = base64.b64encode(png.getvalue()).decode()
        saved.append(Saved(name, drawing.caption, encoded, drawing.figure.get_figwidth()))
    return saved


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
        yield scaling.peaks(found, quantity, bundle["critical_temperature"], section)
    yield training.training(section["examples"], section["control"], size=section["size"])
    # Other groups mostly share the first one's samples.
    if is_first and not is_classical:
        yield temperature.observables(section, bundle)
    if is_first or is_classical:
        yield temperature.crossings(section, bundle)


def save_exponents(bundle: Json, folder: Path, taken: set[str]) -> list[list[Saved]]:
    """The figures of each result, and last those of them all."""
    own = [save(exponents.drawings(result), folder, result["label"], taken) for result in bundle["exponents"]]
    return [*own, save(order.phase_diagrams(bundle["exponents"]), folder, taken=taken)]


def save_sweeps(bundle: Json, folder: Path, taken: set[str]) -> list[Saved]:
    saved = save([training.training(bundle["examples"], "seed", "training-seed")], folder, taken=taken)
    for found in bundle["sweeps"]:
        setting = found["setting"]
        is_alone = sum(other["setting"] == setting for other in bundle["sweeps"]) == 1
        trials = training.training(found["examples"], setting, f"training-{setting}")
        saved += save([sweeps.sweep(found, bundle["min_bits"]), trials], folder, "" if is_alone else found["at"], taken)
    return saved


def write_report(bundle: Json, folder: Path) -> None:
    taken: set[str] = set()
    exponent_figures = save_exponents(bundle, folder, taken)
    figures = [
        save(section_drawings(section, bundle, i == 0), folder, section["label"], taken)
        for i, section in enumerate(bundle["sections"])
    ]
    sweep_figures = save_sweeps(bundle, folder, taken)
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
    (folder / "index.html").write_bytes(page.encode())


def write_collapse(bundle: Json, folder: Path) -> None:
    taken: set[str] = set()
    for fit in bundle["fits"]:
        peaks = scaling.peaks(fit["peaks"], fit["y"], None, fit)
        drawings = [scaling.collapse(fit), peaks and dataclasses.replace(peaks, name="peak")]
        titled = [drawing and dataclasses.replace(drawing, title=fit["label"]) for drawing in drawings]
        save(titled, folder, fit["label"] if len(bundle["fits"]) > 1 else "", taken)


def write_exponents(bundle: Json, folder: Path) -> None:
    save_exponents(bundle, folder, set())


def write_inspection(bundle: Json, folder: Path) -> None:
    found = bundle["inspection"]
    save((dataclasses.replace(drawing, title=found["label"]) for drawing in inspection.drawings(found)), folder)


def write_estimate(bundle: Json, folder: Path) -> None:
    save(verdict.drawings(bundle["estimate"]), folder)


def write_bottleneck(bundle: Json, folder: Path) -> None:
    save([bottleneck.plane(bundle["bottleneck"])], folder)
