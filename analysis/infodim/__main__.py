"""`python -m infodim DIR/bundle.json` draws a bundle into its folder, for instance again after a change of style."""

import argparse
import json
import sys
from pathlib import Path

from infodim import page, style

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


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(prog="python -m infodim", description="Draws a bundle into its folder.")
    parser.add_argument("bundle", type=Path, metavar="DIR/bundle.json")
    parser.add_argument("--style", action="append", default=[], help="one-column, or a Matplotlib style's name or file")
    given = parser.parse_args(arguments)
    for name in given.style:
        try:
            style.settings_of(name)
        except (OSError, ValueError) as error:
            parser.exit(UNKNOWN_STYLE, f"infodim: --style {name}: {error}\n")
    bundle = json.loads(given.bundle.read_text(encoding="utf-8"))
    write = next(writer for key, writer in WRITERS.items() if key in bundle)
    with style.context(*given.style):
        write(bundle, given.bundle.parent)


if __name__ == "__main__":
    main(sys.argv[1:])
