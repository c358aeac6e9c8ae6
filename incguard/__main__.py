"""`python -m incguard`."""

import os
import sys

if __name__ == "__main__":
    # Python puts the working folder first on the path, where the checked project's json.py would be run as ours.
    # It stays only if incguard itself is run from there.
    own_folder = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    first = sys.path[0]
    if first != own_folder and os.path.isdir(first) and os.path.samefile(first, os.curdir):  # noqa: TID251
        del sys.path[0]

    from incguard.cli import run

    run()
