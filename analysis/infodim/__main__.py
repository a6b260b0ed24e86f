"""`python -m infodim DIR/bundle.json` draws a bundle into its folder, for instance again after a change of style."""

import json
import sys
from pathlib import Path

from infodim import page

# By a key that only its kind of bundle has, or has first.
WRITERS = {
    "sections": page.write_report,
    "fits": page.write_collapse,
    "exponents": page.write_exponents,
    "estimate": page.write_estimate,
    "bottleneck": page.write_bottleneck,
}


def main(arguments: list[str]) -> None:
    if len(arguments) != 1:
        sys.exit("Usage: python -m infodim DIR/bundle.json")
    path = Path(arguments[0])
    bundle = json.loads(path.read_text(encoding="utf-8"))
    write = next(writer for key, writer in WRITERS.items() if key in bundle)
    write(bundle, path.parent)


if __name__ == "__main__":
    main(sys.argv[1:])
