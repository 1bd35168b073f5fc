"""Writes the examples' working folders again: `python -m examples.generators [NAME...]`."""

import sys

from examples.generators import curatebench, cxr_lt, lunguage, r2gen, rexrank
from examples.generators.invented import EXAMPLES, Folder

GENERATORS = {"curatebench": curatebench, "cxr-lt": cxr_lt, "rexrank": rexrank, "lunguage": lunguage, "r2gen": r2gen}

if __name__ == "__main__":
    for name in sys.argv[1:] or GENERATORS:
        if name not in GENERATORS:
            sys.exit(f"There is no example `{name}`. There are: {', '.join(GENERATORS)}.")
        GENERATORS[name].generate(Folder(EXAMPLES / name))
        print(f"Wrote examples/{name}. If its files changed, run `packager freeze` on its project.")
