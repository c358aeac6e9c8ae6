"""A small CMake project in which `app` includes a header of `log`. Each test adds its own lines."""

import re
import time

from cmake_support import START, configure
from rule_cases import includes
from support import Sandbox, check, rule

RULE = rule("cmake-targets")
TARGETS = START.replace("3.20", "3.24") + (
    "include_directories(.)\n"
    "add_library(log ${KIND} log/log.c log/log.h)\n"
    "add_library(net ${KIND} net/net.c net/net.h)\n"
    "add_executable(app app/main.c)\n"
)
FILES = {"log/log.c": "", "log/log.h": "", "net/net.c": "", "net/net.h": "", "app/main.c": includes("log/log.h")}
THROUGH_NET = "target_link_libraries(net {} log)\ntarget_link_libraries(app PRIVATE net)"
MAIN = [("app/main.c", 1)]
OPTIONS_HEADER = "configure_file(options.h.in options.h)\ninclude_directories(${CMAKE_BINARY_DIR})\n"


def project(box, age, lines, changes=(), options=()):
    box.write(FILES | {"CMakeLists.txt": f"{TARGETS}{lines}\n"} | dict(changes), RULE)
    configure(box, age, *options)
    return box


def follow_advice(box, age):
    lines = {line for each in check().messages("cmake-targets") for line in re.findall(r"target_\w+\(.*?\)", each)}
    box.append("CMakeLists.txt", "\n".join(sorted(lines)) + "\n")
    configure(box, age)
    return lines


def next_tick():
    """File times have the steps of the kernel's clock."""
    time.sleep(0.02)


def guarded(test):
    return f'{test}\n#include "log/log.h"\n#endif\n'


def imported_library(tmp_path):
    Sandbox(tmp_path / "sdk").write({"zz.h": ""})
    return f"add_library(ext::zz INTERFACE IMPORTED)\ntarget_include_directories(ext::zz INTERFACE {tmp_path}/sdk)\n"
