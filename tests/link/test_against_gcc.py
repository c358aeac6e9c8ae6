"""Random trees, with the compiler as the judge."""

import os
import random
import re
import subprocess

import pytest
from random_expressions import random_expression
from support import graph, need

# Text that holds no include. An @ stands for something that looks like one.
NOISE = [
    "int x = 1'000;",
    "char c = '\"';",
    'auto s = "/* \\" //";',
    "/* @ */",
    "/*\n@\n*/",
    "// @",
    "// \\\n@",
    'auto r = R"d(\n@\n)"\n)d";',
    "#define M(a) #a \\\n @",
    "int y; /* it's */ // \"",
    "#pragma nothing",
    "int d = 4 / 2;",
    "",
]
# Ways to write an include.
FORMS = [
    "#include {}",
    "  #  include\t{} // c",
    "#inc\\\nlude {}",
    "/* a\n*/ #include{}",
    "#/**/include /**/ {}",
    "#undef P\n#define P {}\n#include P",
]
SEARCHED_FOLDERS = ["", "one/", "two/"]
FOLDERS = [*SEARCHED_FOLDERS, "one/sub/"]
HEADER_NAMES = ["h0.h", "h1.h", "h2.h", "h3.h"]


def random_headers(generator):
    """Each name is in several folders, of which at least one is searched."""
    headers = set()
    for name in HEADER_NAMES:
        folders = [generator.choice(SEARCHED_FOLDERS), *generator.sample(FOLDERS, 2)]
        headers.update(folder + name for folder in folders)
    return sorted(headers)


def spellings_for(path, headers):
    """Only later names are included, and nothing is guarded, so the compiler enters every include that it sees."""
    names = HEADER_NAMES
    if path in headers:
        names = [name for name in HEADER_NAMES if name > os.path.basename(path)]
    spellings = []
    for name in names:
        spellings += [f'"{name}"', f"<{name}>"]
    spellings += [f'"{header}"' for header in headers if os.path.basename(header) in names]
    return spellings


def random_block(generator, spellings, depth=0):
    lines = []
    for _ in range(generator.randint(1, 4)):
        roll = generator.random()
        spelling = generator.choice(spellings)
        if roll < 0.4:
            noise = generator.choice(NOISE).replace("@", f"#include {spelling}")
            # In the body of a macro, a # must come before a parameter.
            lines.append(noise.replace("\\\n #", "\\\n "))
        elif roll < 0.75 or depth > 1:
            lines.append(generator.choice(FORMS).format(spelling))
        else:
            lines += random_conditional(generator, spellings, depth + 1)
    return "\n".join(lines)


def random_conditional(generator, spellings, depth):
    opening = generator.choice([f"#if {random_expression(generator)}", "#ifdef A", "#ifndef C"])
    lines = [opening, random_block(generator, spellings, depth)]
    for branch in (f"#elif {random_expression(generator)}", "#else"):
        block = random_block(generator, spellings, depth)
        if generator.random() < 0.4:
            lines += [branch, block]
    return [*lines, "#endif"]


def random_files(generator):
    headers = random_headers(generator)
    files = {}
    for path in ["main.cpp", *headers]:
        spellings = spellings_for(path, headers)
        text = "int leaf;\n"
        if spellings:
            text = random_block(generator, spellings) + "\n"
        line_end = generator.choice(["\n", "\r\n"])
        files[path] = text.replace("\n", line_end)
    return files


def random_macro_flag(generator, name):
    return generator.choice([f"-U{name}", f"-D{name}", f"-D{name}=0", f"-D{name}=7"])


def compiler_edges(flags):
    command = [need("g++"), "-std=c++17", "-E", "-nostdinc", *flags, "-dI", "main.cpp"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    edges = set()
    current = "main.cpp"
    # A line marker has the flag 1 where a file is entered, and 2 where one is resumed.
    for written, flag in re.findall(r'(?m)^# \d+ "([^"<]+)" ([12])', done.stdout):
        path = os.path.normpath(written)
        if flag == "1":
            edges.add((current, path))
        current = path
    return edges


def our_edges(flags):
    return {(include["from"], include["to"]) for include in graph(*flags)["includes"]}


@pytest.mark.parametrize("seed", range(120))
def test_the_edges_are_the_compilers(box, seed):
    generator = random.Random(seed)
    search_path = generator.sample(["-I.", "-Ione", "-Itwo"], 3)
    box.write(random_files(generator))
    macros = [random_macro_flag(generator, name) for name in "ABC"]

    expected = compiler_edges(search_path + macros)
    # We read every header, and the compiler only those that main.cpp reaches.
    entered = {"main.cpp"} | {target for _, target in expected}
    found = our_edges(search_path + macros)
    assert {(source, target) for source, target in found if source in entered} == expected
    assert our_edges(search_path) >= expected, "with unknown macros, every branch counts"
