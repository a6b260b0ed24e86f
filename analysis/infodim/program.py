"""Calls the infodim program on arrays."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

from infodim.inputs import pairing_doubt, save

BAD_INPUT = 2


class Estimate(dict[str, Any]):
    """The JSON object of `infodim estimate`, whose keys are attributes too."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(name)
        return self[name]


def find_program() -> str:
    beside_python = str(Path(sys.executable).parent)
    program = os.environ.get("INFODIM") or shutil.which("infodim", path=beside_python) or shutil.which("infodim")
    if not program:
        raise FileNotFoundError("the infodim program is not on PATH; put it there, or set INFODIM to its path")
    return program


def flags_of(options: dict[str, Any]) -> list[str]:
    flags = []
    for name, value in options.items():
        flag = "--" + name.replace("_", "-")
        if isinstance(value, dict):
            flags += [f"{flag}={key}={setting}" for key, setting in value.items()]
        elif value is not None and value is not False:
            flags.append(flag if value is True else f"{flag}={value}")
    return flags


def estimate(x: ArrayLike, y: ArrayLike | None = None, *, progress: bool = False, **options: Any) -> Estimate:
    """How much x and y share, in how many dimensions, and whether to believe it. Rows are samples.

    The options are the command's flags: `trial_length=10`, `independent_rows=True`, `views="halves"`,
    `set={"kz": 16}`, `output="figures"`. Bad input raises ValueError. The views may be arrays, Series or DataFrames.
    """
    if doubt := pairing_doubt(x, y):
        warnings.warn(doubt, stacklevel=2)
    with tempfile.TemporaryDirectory() as folder:
        paths = [str(save(view, name, Path(folder))) for name, view in (("x", x), ("y", y)) if view is not None]
        words = [find_program(), "estimate", *paths, "--json", *flags_of(options)]
        with subprocess.Popen(
            words, stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8", errors="replace"
        ) as process:
            last_line = ""
            for last_line in process.stderr or []:
                if progress:
                    print(last_line.replace(folder + os.sep, ""), end="", file=sys.stderr)
            output = process.communicate()[0].replace(folder + os.sep, "")
        if process.returncode != 0:
            message = last_line.replace(folder + os.sep, "").removeprefix("infodim: ").strip()
            raise (ValueError if process.returncode == BAD_INPUT else RuntimeError)(message)
    found = Estimate(json.loads(output))
    found["notes"] += [doubt] if doubt else []
    return found
