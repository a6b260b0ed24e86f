"""Films as grey frames: a file of several pages, FOLDER/FRAME, or FOLDER/TRAJECTORY/FRAME, in PNG or TIFF."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageSequence

from infodim.readers import Arrays, BadInput, Request, describe

GAMMA = 2.2
LUMINANCE = np.array([6968, 23434, 2366]) / 32768  # Of red, green and blue, in sRGB.


def number_of(path: Path) -> int:
    """The last digits of its name; -1 if there are none."""
    return int([-1, *re.findall(r"\d+", path.stem)][-1])


def numbered(paths: Iterable[Path]) -> list[Path]:
    return sorted((path for path in paths if not path.name.startswith(".")), key=lambda path: (number_of(path), path))


def images_in(folder: Path) -> list[Path]:
    paths = numbered(folder.iterdir())
    pngs = [path for path in paths if path.suffix.lower() == ".png"]
    return pngs or [path for path in paths if path.suffix.lower() in (".tif", ".tiff")]


def grey(image: Image.Image) -> NDArray[Any]:
    """Grey values stay as they are stored. Colours give their luminance, over black where they are transparent."""
    if image.mode.startswith(("I", "F")) or (image.mode == "L" and not image.has_transparency_data):
        return np.asarray(image)
    pixels = np.asarray(image.convert("RGBA"))
    light = np.round(np.round(255 * (pixels[..., :3] / 255) ** GAMMA) @ LUMINANCE)
    is_grey = (pixels[..., 0] == pixels[..., 1]) & (pixels[..., 1] == pixels[..., 2])
    greys = np.where(is_grey, pixels[..., 0], np.round(255 * (light / 255) ** (1 / GAMMA)))
    return np.asarray(np.round(greys * (pixels[..., 3] / 255) ** (1 / GAMMA)), np.uint8)


def pages_of(path: Path, notes: set[str]) -> list[NDArray[Any]]:
    try:
        with Image.open(path) as image:
            if re.search(r'channels=|SizeC="(?!1")', str(getattr(image, "tag_v2", {}).get(270))):
                raise BadInput(f"the pages of {path} take turns among several channels; save each channel by itself")
            if ";16" in str(image.tile) and not image.mode.startswith("I"):
                notes.add("its colours have 16 bits, of which only the upper 8 are read; save grey frames to keep all")
            return [grey(page) for page in ImageSequence.Iterator(image)]
    except (OSError, SyntaxError, TypeError, Image.DecompressionBombError) as error:
        raise BadInput(f"cannot read {path} ({error}); save it again") from None


def check_numbers(paths: list[Path]) -> None:
    steps = np.diff([number_of(path) for path in paths])
    for place in np.flatnonzero((steps != steps[:1]) | (steps == 0)):
        raise BadInput(
            f"{paths[place + 1]} follows {paths[place].name}, so a frame is missing or doubled; number the frames in "
            "equal steps, as 0.png, 1.png"
        )


def read(request: Request) -> Arrays:
    root = request.path
    if request.part:
        raise BadInput("frames have no columns to choose; name the file or the folder alone")
    own = images_in(root) if root.is_dir() else [root]
    folders = [own] if own else [images_in(folder) for folder in numbered(root.iterdir()) if folder.is_dir()]
    files = [path for paths in folders for path in paths]
    if not files:
        raise BadInput("it holds no frames; lay them out as TRAJECTORY/0.png, TRAJECTORY/1.png, or name a file")

    frames: list[NDArray[Any]] = []
    starts: list[int] = []
    notes: set[str] = set()
    for paths in filter(None, folders):
        firsts = []
        for path in paths:
            firsts.append(len(frames))
            frames += pages_of(path, notes)
            kinds = [f"{describe(one.shape)} at {8 * one.itemsize} bits" for one in (frames[0], *frames[firsts[-1] :])]
            if odd := set(kinds) - {kinds[0]}:
                raise BadInput(f"{path} is {odd.pop()}, but {files[0]} is {kinds[0]}; give all one size and depth")
            request.check_size((len(frames), *frames[0].shape), frames[0].itemsize)
        if len(frames) - firsts[0] > len(paths):  # Files of several pages are each a trajectory.
            starts += firsts
        else:
            check_numbers(paths)
            starts += firsts[:1]

    visible = (path for path in root.rglob("*") if not re.search(r"(^|/)\.", str(path.relative_to(root))))
    if unread := set(filter(Path.is_file, visible)) - set(files):
        notes.add(f"other files in it are not read ({len(unread)}), such as {min(unread)}")
    values = np.empty((len(frames), *frames[0].shape), frames[0].dtype)
    for place in reversed(range(len(frames))):
        values[place] = frames.pop()  # So that the film is never in memory twice.
    return {
        "values": values,
        "trial_starts": [] if own and len(starts) == 1 else starts,
        "grey_bytes": values.itemsize if values.dtype.kind == "u" and values.itemsize <= 2 else [],
        "notes": sorted(notes),
    }
