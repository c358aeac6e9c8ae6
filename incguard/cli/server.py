"""incguard server"""

from __future__ import annotations

import argparse
import os
import sys
from importlib.util import find_spec

from incguard.cli.arguments import add_compiler, add_project_options, request_of
from incguard.cost.compiler import Compiler
from incguard.errors import IncguardError
from incguard.fs.files import take_standard_streams
from incguard.policy.config import pack_names
from incguard.session.request import CheckOptions

EXAMPLES = {
    "incguard server": "what your editor runs; they talk on standard input and output",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    # Some clients pass it to every server.
    parser.add_argument("--stdio", action="store_true", help="talk on standard input and output, as it always does")
    add_compiler(parser)
    add_project_options(parser, has_baseline=True)


def run(options: argparse.Namespace) -> int:
    if find_spec("pygls") is None:
        raise IncguardError(
            "the server needs the extra `server`. In a clone, run `pipx install --force '.[server]'`, or add it to "
            f"this installation with `{sys.executable} -m pip install pygls`."
        )
    from incguard.server.protocol import Server  # pygls takes longer to import than most checks do to run

    request = request_of(options)
    if request.config and request.config not in pack_names():
        request = request._replace(config=os.path.abspath(request.config))
    server = Server(request, CheckOptions(baseline=options.baseline), Compiler(options.compiler))
    try:
        server.connection.start_io(*take_standard_streams())
    finally:
        server.exit()
    return 0
