"""The search that a compiler makes."""

import pytest
from link_support import OUTSIDE, Meaning, database, meaning_of, meanings_in
from support import toml

FILES = ["x.h", "src/x.h", "one/x.h", "two/x.h", "two/sub/y.h", "three/x.h"]

# An include in src/, the flags of its command, and the file that is found.
SEARCHES = {
    "quotes look beside the includer first": ('"x.h"', "-Ione", "src/x.h"),
    "quotes go on to the search path": ('"sub/y.h"', "-Itwo", "two/sub/y.h"),
    "angles skip the includer's folder": ("<x.h>", "-Ione", "one/x.h"),
    "the first folder wins": ("<x.h>", "-Itwo -Ione", "two/x.h"),
    "a folder without the file is passed": ("<sub/y.h>", "-Ione -Itwo", "two/sub/y.h"),
    "the root as a folder": ("<x.h>", "-I.", "x.h"),
    "angles skip the folders for quotes": ("<x.h>", "-Itwo -iquote one", "two/x.h"),
    "up from the includer": ('"../one/x.h"', "", "one/x.h"),
    "up from a search folder": ("<../x.h>", "-Itwo/sub", "two/x.h"),
    "backslashes": ("<sub\\y.h>", "-Itwo", "two/sub/y.h"),
    "angles with no search path": ("<x.h>", "", None),
    "only deeper in a search folder": ("<y.h>", "-Itwo", None),
    "another letter case": ('"X.h"', "-Ione", None),
    "an absolute path is not joined to a folder": ("</x.h>", "-Ione", None),
}


@pytest.mark.parametrize(("literal", "flags", "expected"), SEARCHES.values(), ids=SEARCHES)
def test_by_a_commands_flags(box, literal, flags, expected):
    assert meaning_of(box, literal, FILES, database(box, {"src/main.c": flags})).path == expected


PREFIXES = {
    "a prefix": ("<lib/y.h>", [{"prefix": "lib", "dir": "two/sub"}], "two/sub/y.h"),
    "a prefix comes before the folders": ("<one/x.h>", [".", {"prefix": "one", "dir": "two"}], "two/x.h"),
    "a longer name than the prefix": ("<library/y.h>", [{"prefix": "lib", "dir": "two/sub"}], None),
}


@pytest.mark.parametrize(("literal", "folders", "expected"), PREFIXES.values(), ids=PREFIXES)
def test_by_a_prefix(box, literal, folders, expected):
    box.write(config=f"include-dirs = {toml(folders)}\n")
    assert meaning_of(box, literal, FILES).path == expected


POOLED = {
    "one hit": ("<sub/y.h>", Meaning("two/sub/y.h")),
    "two ways to one file": ("<../x.h>", Meaning("x.h")),
    # Its own build may search a folder that no command has.
    "two hits": ("<x.h>", Meaning(None, "ambiguous", ("one/x.h", "src/x.h", "three/x.h", "two/x.h", "x.h"))),
}


@pytest.mark.parametrize(("literal", "expected"), POOLED.values(), ids=POOLED)
def test_a_file_with_no_command_has_the_folders_of_all(box, literal, expected):
    commands = database(box, {"a.c": "-Itwo", "b.c": "-Ione"})
    assert meaning_of(box, literal, [*FILES, "a.c", "b.c"], commands) == expected


def test_the_folders_for_quotes_come_first(box):
    commands = database(box, {"elsewhere/a.c": "-Itwo -iquote one"})
    assert meaning_of(box, '"x.h"', FILES, commands, includer="elsewhere/a.c").path == "one/x.h"


def test_an_earlier_answer_is_not_given_for_another_folder(box):
    box.write({"elsewhere/a.c": '#include "x.h"\n', "zone/a.c": '#include "x.h"\n'})
    assert meaning_of(box, '"x.h"', FILES, "-Ione").path == "src/x.h"
    assert meanings_in("elsewhere/a.c", "-Ione") == meanings_in("zone/a.c", "-Ione") == [Meaning("one/x.h")]


def test_a_generated_file_ends_the_search(box):
    box.write(config='generated = "one/"\n')
    assert meaning_of(box, "<x.h>", FILES, "-Ione", "-Itwo") == OUTSIDE


# The includer, the search folders, and what its `#include_next <x.h>` finds.
NEXT = {
    "from the first folder": ("one/x.h", ["one", "two", "three"], "two/x.h"),
    "never an earlier folder": ("two/x.h", ["one", "two", "three"], "three/x.h"),
    "from the last folder": ("three/x.h", ["one", "two", "three"], None),
    "from a file off the search path": ("src/x.h", ["one", "two"], "one/x.h"),
    "from a file of another name": ("two/sub/y.h", [".", "two", "three"], "three/x.h"),
}


@pytest.mark.parametrize(("includer", "folders", "expected"), NEXT.values(), ids=NEXT)
def test_include_next(box, includer, folders, expected):
    box.write(dict.fromkeys(FILES, "") | {includer: "#include_next <x.h>\n"}, f"include-dirs = {toml(folders)}\n")
    [meaning] = meanings_in(includer)
    assert meaning.path == expected
