"""Random search flags give the order that the compiler itself prints."""

import os
import random
import shlex

import pytest
from command_support import read_unit
from support import symlink

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "150")) // 5
FOLDERS = "abcde"
# {0} is a folder's name, and {1} the project root.
COMMON_FLAGS = [
    "-I{0}",
    "-I {1}/{0}/",
    "-I./e/../{0}",
    "-Ilink-{0}",
    "--include-directory={0}",
    "-iquote {0}",
    "-isystem {0}",
    "-isystem{1}/{0}",
    "-idirafter {0}",
    "--include-directory-after {0}",
    "-iprefix {1}/ -iwithprefix {0}",
    "-iprefix {1}/ -iwithprefixbefore {0}",
    "--sysroot={1} -I=/{0}",
    "-Wp,-I{0}",
    "-Wp,-isystem,{0}",
    "-Xpreprocessor -iquote -Xpreprocessor {0}",
    "@{0}.rsp",
    "-nostdinc",
]
FLAGS = {
    "gcc -x c": [*COMMON_FLAGS, "--sysroot {1} -isystem =/{0}", "-B{0}", "-I-"],
    "clang -x c++": [
        *COMMON_FLAGS,
        "-cxx-isystem {0}",
        "-isysroot {1} -iwithsysroot /{0}",
        "-Xclang -I{0}",
        "-Xclang -internal-isystem -Xclang {0}",
    ],
    "clang --driver-mode=cl": ["/I{0}", "-I {1}/{0}", "/imsvc {0}", "/external:I{0}", "/clang:-I{0}", "-Xclang -I{0}"],
}


def printed_folders(printed, root):
    """The project's folders for each form of include, each only in its first place."""
    lists = printed.partition('"..." search starts here:\n')[2].partition("End of search list")[0]
    quote_lines, _, angle_lines = lists.partition("#include <...> search starts here:\n")

    def own(lines):
        paths = [os.path.relpath(os.path.realpath(line.strip()), root) + "/" for line in lines.splitlines()]
        return list(dict.fromkeys(path for path in paths if not path.startswith("..")))

    return own(quote_lines + angle_lines), own(angle_lines)


@pytest.mark.parametrize("compiler", FLAGS)
def test_the_order_is_the_compilers(box, tool, compiler):
    box.write({"a.c": ""})
    for name in FOLDERS:
        box.write({f"{name}/include/x.h": "", f"{name}.rsp": f"-I {name}"})
        symlink(name, box.root / f"link-{name}")
    generator = random.Random(compiler)
    for _ in range(ROUNDS):
        chosen = generator.choices(FLAGS[compiler], k=generator.randint(2, 7))
        # GCC refuses a second one.
        while chosen.count("-I-") > 1:
            chosen.remove("-I-")
        flags = " ".join(flag.format(generator.choice(FOLDERS), box.root) for flag in chosen)
        command = f"{compiler} {flags} -E -v a.c"
        for_quotes, for_angles = printed_folders(tool(*shlex.split(command)), box.root)

        unit = read_unit(command)
        search = unit.flags.search
        assert unit.unknown_words == (), command
        assert list(search.folders) == for_angles, command
        assert list(dict.fromkeys(search.quote_folders + search.folders)) == for_quotes, command
