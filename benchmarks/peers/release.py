"""python release.py CHECKOUT FILE...

As study.R, for the arftool in another checkout. A line holds row 0 if any subset is reported.
"""

import importlib
import sys

sys.path.insert(0, sys.argv[1])
arftool = importlib.import_module("arftool")
for file in sys.argv[2:]:
    print("0" if arftool.grow(file, jobs=1, quiet=True).fit.subsets else "")
