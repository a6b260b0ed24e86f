"""`python -m infodim DIR/bundle.json` draws a bundle into its folder, for instance again after a change of style."""

import json
import sys
from pathlib import Path

from infodim.page import write_collapse, write_report


def main(arguments: list[str]) -> None:
    if len(arguments) != 1:
        sys.exit("Usage: python -m infodim DIR/bundle.json")
    path = Path(arguments[0])
    bundle = json.loads(path.read_text(encoding="utf-8"))
    write = write_report if "sections" in bundle else write_collapse
    write(bundle, path.parent)


if __name__ == "__main__":
    main(sys.argv[1:])
