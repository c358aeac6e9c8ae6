"""The command line. This package is the only place that prints or exits."""

from __future__ import annotations

import gc
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from types import TracebackType
from typing import NoReturn

from incguard.errors import IncguardError

INTERRUPTED = 130


def main(arguments: Sequence[str] | None = None) -> int:
    # Only now, so that `run` has kept a Ctrl-C during these from printing a traceback.
    from incguard.cli.commands import parse_arguments, run_command
    from incguard.cli.console import prepare_streams, print_error
    from incguard.fs.guard import OutputIsInputError

    if arguments is None:
        arguments = sys.argv[1:]
    try:
        prepare_streams()
        options = parse_arguments(arguments)
        return run_command(options)
    except SystemExit as request:
        # argparse exits after --help, --version and bad usage.
        return int(request.code or 0)
    except (IncguardError, OutputIsInputError) as error:
        print_error(str(error))
        return 2
    except KeyboardInterrupt:
        return INTERRUPTED
    except Exception as error:
        _report_internal_error(error)
        return 2


def _report_internal_error(error: Exception) -> None:
    from incguard.cli.console import print_error

    if os.environ.get("INCGUARD_TRACEBACK"):
        sys.excepthook(type(error), error, error.__traceback__)
    print_error(f"internal error: {error!r}")
    print_error("Run again with INCGUARD_TRACEBACK=1 for the traceback, and please report it.")


def _keep_ctrl_c_quiet() -> None:
    """For a Ctrl-C that `main` cannot catch: one during its imports, a second one, or one inside a finalizer."""

    def on_uncaught(kind: type[BaseException], error: BaseException, traceback: TracebackType | None) -> None:
        if kind is KeyboardInterrupt:
            os._exit(INTERRUPTED)
        sys.__excepthook__(kind, error, traceback)

    def on_unraisable(event: sys.UnraisableHookArgs) -> None:
        if event.exc_type is KeyboardInterrupt:
            os._exit(INTERRUPTED)
        sys.__unraisablehook__(event)

    sys.excepthook = on_uncaught
    sys.unraisablehook = on_unraisable


def run() -> NoReturn:
    _keep_ctrl_c_quiet()
    # A run builds millions of objects and no cycles worth collecting; the collector would take a third of its time.
    gc.disable()
    # Where Python does not fork, a worker is a new interpreter, which would import from the working folder.
    os.environ["PYTHONSAFEPATH"] = "1"
    code = main()
    # Taking the modules and the graph apart would add a twentieth to any run. Every file has been closed by now.
    for stream in filter(None, (sys.stdout, sys.stderr)):
        with suppress(OSError):
            stream.flush()
    os._exit(code)
