"""The command line. This package is the only place that prints or exits."""

from __future__ import annotations

import gc
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from incguard.cli.arguments import parse_arguments
from incguard.cli.console import print_error
from incguard.errors import IncguardError

INTERRUPTED = 130


def main(arguments: Sequence[str] | None = None) -> int:
    try:
        options = parse_arguments(sys.argv[1:] if arguments is None else arguments)
        code: int = import_module(f"{__name__}.{options.command}").run(options)
    except SystemExit as request:
        return int(request.code or 0)
    except IncguardError as error:
        print_error(str(error))
        return 2
    except KeyboardInterrupt:
        return INTERRUPTED
    except Exception as error:
        if os.environ.get("INCGUARD_TRACEBACK"):
            import traceback

            traceback.print_exc()
        print_error(
            f"internal error: {error!r}\nRun again with INCGUARD_TRACEBACK=1 for the traceback, and please report it."
        )
        return 2
    return code


def run() -> NoReturn:
    # A run builds millions of objects and no cycles worth collecting; the collector would take a third of its time.
    gc.disable()
    code = main()
    gc.freeze()
    sys.exit(code)
