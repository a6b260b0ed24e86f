"""Draws a bundle for the program. `python -m infodim` is `infodim draw`."""

import json
import os
import sys
from pathlib import Path

from infodim import page, program, style

UNKNOWN_STYLE = 3  # An exit status, as in src/cli/parts/drawing.cpp.

# By a key that only its kind of bundle has, or has first.
WRITERS = {
    "sections": page.write_report,
    "fits": page.write_collapse,
    "exponents": page.write_exponents,
    "inspection": page.write_inspection,
    "estimate": page.write_estimate,
    "bottleneck": page.write_bottleneck,
}


def draw(saved: str, folder: str, *styles: str) -> None:
    """The folder is a new one, from which the program puts the files in place."""
    for name in styles:
        try:
            style.settings_of(name)
        except (OSError, ValueError) as error:
            print(f"infodim: --style {name}: {error}", file=sys.stderr)
            sys.exit(UNKNOWN_STYLE)
    bundle = json.loads(Path(saved).read_text(encoding="utf-8"))
    write = next(writer for key, writer in WRITERS.items() if key in bundle)
    try:
        with style.context(*styles):
            write(bundle, Path(folder))
    except OSError as error:
        sys.exit(f"infodim: cannot write the figures: {error}")


if __name__ == "__main__":
    os.execvp(program.find_program(), ["infodim", "draw", *sys.argv[1:]])
