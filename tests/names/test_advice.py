"""What an include is used for. The compiler judges each piece of advice that is to be followed."""

import re
import subprocess

import pytest
from support import LEAK, NO_NEON, need, run

from incguard.cli import stats
from incguard.names import parsing
from incguard.names.use import FOR_AN_ASIDE, MaxFiles

# The include that is asked about ends in `//?`, with what is to stand in its place.
ASKED = re.compile(r'(#include ["<](.*)[">]) //\?(.*)')
PART = "struct Part { int weight; int size() const; };"
LAMP = "struct Device { void on(); };\nstruct Lamp : Device {};"
USER = '#include "part.h" //?\n'
FORWARD = '#include "part.h" //? struct Part;\n'


def use_in(box, files):
    box.write({path: f"#pragma once\n{text}\n" if path.endswith(".h") else text for path, text in files.items()})
    [(path, asked)] = [(path, match) for path, text in files.items() if (match := ASKED.search(text))]
    target = asked[2] if '"' in asked[1] else f"<{asked[2]}>"
    cut = run("why", path, target, "--format", "json").json["cut"]
    [use] = [each for each in cut if each["from"] == path and each["to"] == target]
    return use


def compiles(box):
    """A `delete` of a type that is only declared is a warning, and wrong."""
    flags = ["-fsyntax-only", "-Werror", "-Wno-pragma-once-outside-header", "-Wno-unused-value", "-I."]
    commands = [[need("clang"), *flags, path] for path in box.root.glob("*.[ch]*") if path.suffix != ".h"]
    return all(subprocess.run(command, capture_output=True).returncode == 0 for command in commands)


def compiles_without_it(box, files, relying=()):
    assert compiles(box)
    for path, text in files.items():
        if asked := ASKED.search(text):
            box.write({path: box.read(path).replace(asked[0], asked[3])})
            box.write({other: f"{asked[1]}\n{box.read(other)}" for other in relying})
    return compiles(box)


UNUSED = {
    "nothing of it": {"part.h": PART, "a.cpp": USER + "int x;"},
    "in a comment and a string": {"part.h": PART, "a.cpp": USER + '// Part\nconst char *x = "Part";'},
    "a member of the same name": {
        "part.h": "int size();",
        "a.cpp": "#include <string>\n" + USER + "int f(std::string a) { return a.size(); }",
    },
    "a standard header": {"a.cpp": "#include <map> //?\n#include <vector>\nstd::vector<int> x;"},
    "a header of C": {"a.c": '#include <string.h> //?\n#include <stdio.h>\nint f(void) { return puts(""); }'},
    "beside the types of POSIX": {
        "a.c": "#include <math.h> //?\n#include <pthread.h>\n#include <termios.h>\npthread_t a;\nstruct termios b;"
    },
    "a variable named like a function of C": {"a.c": "#include <time.h> //?\nint f(int time) { return time; }"},
    "a shift of a number": {"a.cpp": "#include <iostream> //?\nint f(int n) { return 1 << n; }"},
    "another stream": {"a.cpp": "#include <fstream> //?\n#include <iostream>\nvoid f() { std::cout << 1; }"},
    "macros among declarations": {
        "part.h": "#define API\n#define KEEP(x)\nclass API Part { public: API int size() const KEEP(a); };",
        "a.cpp": USER + "int x;",
    },
    "macros of C for inline functions, callbacks and types": {
        "api.h": "#define MY_INLINE(t) static inline t\n#define MY_CALLBACK(n) (*n)\n"
        "#define list_of(t) struct { t *p; }",
        "part.h": '#include "api.h"\nMY_INLINE(int) one(void) { return 1; }\ntypedef int MY_CALLBACK(on_read)(void);',
        "a.c": '#include "api.h"\n' + USER + "struct a {\n  list_of(int) all;\n  int MY_CALLBACK(done)(void);\n};",
    },
    "annotations in lower case": {
        "api.h": "#pragma once\n#define my_cold\n#define my_fast\n#define my_pure",
        "part.h": '#include "api.h"\nmy_cold my_fast int one(void);\nint my_cold two(void);\nint three(void) my_pure;',
        "a.c": USER + "int x;",
    },
    "a field that a macro declares": {
        "a.c": "#include <netdb.h> //?\n#define BIT(x) int x : 1\nstruct a {\n  BIT(done);\n};"
    },
    "a variable named like a function of C++": {"a.cpp": "#include <map> //?\n#define FIRST(a) (a).min, move\nint x;"},
    "a library's name that is like one of POSIX": {
        "a.cpp": "#include <time.h> //?\ntemplate <class Kinds> int most() { return Kinds::MAX; }"
    },
    "a word in a macro that it does not use": {
        "kinds.h": "#define KINDS X(Part) X(Lamp)",
        "part.h": f'#include "kinds.h"\n{PART}',
        "a.cpp": '#include "kinds.h"\n' + USER + "int x;",
    },
    "a header of POSIX": {"a.c": "#include <sys/ioctl.h> //?\n#include <stdio.h>\nFILE *x;"},
    "a table, a size and a pragma that is undone": {
        "part.h": "static char hex[] = {1};\nstatic const int bits = sizeof(int);\n#pragma pack(1)\n#pragma pack()",
        "a.c": USER + "int x;",
    },
    "a macro among the items of a list": {
        "part.h": PART,
        "a.cpp": USER + '#define ONE "a"\n#define TWO "b"\nconst char *x[] = {ONE TWO ONE, TWO};',
    },
    "a header that another includes wherever it exists": {
        "other.h": "#ifdef HAVE_STDIO_H\n#include <stdio.h>\n#endif\n#define SAY puts",
        "a.c": '#include "other.h"\n#include <stdio.h> //?\nint x;',
    },
}
FORWARD_DECLARED = {
    "parameters": "void f(Part *a, const Part &b);",
    "a member and its getter": "struct Box { Box(Part *p) : part(p) {} Part *get() { return part; } Part *part; };",
    "a reference that is kept": "struct Box { Box(Part &p) : part(p) {} Part &get() { return part; } Part &part; };",
    "a name is used again": "void add(const Part &value);\ninline int twice(int value) { return value * 2; }",
    "something else is deleted": "struct Box { ~Box() { delete[] text; } char *text; Part *part; };",
}
NEEDED = {
    "a value": (PART, "Part x;", "Part"),
    "a member through a pointer": (PART, "int f(Part *p) { return p->weight; }", "Part"),
    "a base class": (PART, "struct Big : Part {};", "Part"),
    "a macro": ("#define LIMIT 3", "int x = LIMIT;", "LIMIT"),
    "a macro in a branch that is not taken": ("#define LIMIT 3", "#ifdef RARE\nint x = LIMIT;\n#endif", "LIMIT"),
    "a condition": ("#define FAST 1", "#if FAST\nint x;\n#endif", "FAST"),
    "an enumerator": ("enum Colour { red };", "int x = red;", "red"),
    "in a macro of its own": ("int count();", "#define COUNT count()\nint x;", "count"),
    "in a namespace": ("namespace net { void start(); }", "void f() { net::start(); }", "start"),
    "a class of Qt": (
        "class Part {\n  Q_OBJECT\npublic slots:\n  void go();\nsignals:\n  void gone();\n};",
        "Part x;",
        "Part",
    ),
    "a lambda's return type": (PART, "auto make = [](int a)->Part { return {a}; };", "Part"),
    "a function that its header renames": ("#define run my_run\nint run();", "int x = my_run();", "my_run"),
    "a trailing return type": (PART, "auto make()->Part;", "Part"),
}
# No name of the header is mentioned, or it is only pointed to, and yet the file does not compile without it.
UNTOLD = {
    "an umbrella": {"part.h": '#include "inner.h"', "inner.h": PART, "a.cpp": USER + "Part x;"},
    "something behind it": {"part.h": '#include "inner.h"\nint f();', "inner.h": PART, "a.cpp": USER + "Part x;"},
    "an operator": {
        "inner.h": PART,
        "part.h": '#include "inner.h"\nbool operator==(Part, Part);\nint other();',
        "a.cpp": '#include "inner.h"\n' + USER + "bool f(Part a) { return a == a; }",
    },
    "a specialisation": {
        "inner.h": "template <class T> struct Size;",
        "part.h": '#include "inner.h"\ntemplate <> struct Size<int> { enum { value }; };\nint other();',
        "a.cpp": '#include "inner.h"\n' + USER + "int x = Size<int>::value;",
    },
    "a pasted name": {"part.h": "#define PORT_BASE 1", "a.c": USER + "#define BASE(p) p##_BASE\nint x = BASE(PORT);"},
    "a name that a macro declares": {
        "part.h": "#define ALL(X) X(first)\n#define ITEM(n) op_##n,\nenum op { ALL(ITEM) };",
        "a.c": USER + "int x = op_first;",
    },
    "a field named like the function": {
        "a.c": "#include <stdlib.h> //?\nstruct a { void (*free)(void *); };\nvoid f(struct a *a) { free(a); }"
    },
    "an overridden default": {
        "part.h": "#define LEVEL 3",
        "log.h": "#ifndef LEVEL\n#define LEVEL 0\n#endif\ntypedef char is_loud[LEVEL ? 1 : -1];",
        "a.c": USER + '#include "log.h"\nis_loud x;',
    },
    "a header that does not include what it needs": {
        "part.h": PART,
        "box.h": "struct Box { Part part; };",
        "a.cpp": USER + '#include "box.h"\nBox x;',
    },
    "a `using namespace`": {
        "inner.h": "namespace net { int start(); }",
        "part.h": '#include "inner.h"\nusing namespace net;\nint other();',
        "a.cpp": '#include "inner.h"\n' + USER + "int x = start();",
    },
    "a conversion to the base": {
        "device.h": "struct Device {};\nstruct Plug { Plug(Device *); };",
        "part.h": '#include "device.h"\nstruct Part : Device {};',
        "a.cpp": '#include "device.h"\n' + FORWARD + "struct Box : Plug { Box(Part *p) : Plug(p) {} };",
    },
    "a covariant return": {
        "device.h": "struct Device { virtual Device *copy(); };",
        "part.h": '#include "device.h"\nstruct Part : Device {};',
        "a.cpp": '#include "device.h"\n' + FORWARD + "struct Maker : Device { Part *copy() override; };",
    },
    "a default argument": {"part.h": PART, "a.cpp": FORWARD + "void add(const Part &part = {});"},
    "a temporary": {"part.h": PART, "a.cpp": FORWARD + "void add(const Part &part);\nvoid f() { add({1}); }"},
    "a function that a library finds": {
        "inner.h": PART + "\ntemplate <class T> int save(T value) { return to_json(value); }",
        "part.h": '#include "inner.h"\nint to_json(Part);',
        "a.cpp": '#include "inner.h"\n' + USER + "int x = save(Part());",
    },
    "a template of C": {
        "list.inc": "struct NAME(list) { T first; };",
        "part.h": '#define T int\n#define NAME(n) int_##n\n#include "list.inc"\n#undef NAME\nint other(void);',
        "a.c": USER + "struct int_list x;",
    },
    "a function that its arguments find": {
        "a.cpp": "#include <algorithm> //?\n#include <vector>\nvoid f(std::vector<int> a) { sort(a.begin(), a.end()); }"
    },
    "a macro of a header that both include": {
        "mem.h": "#define FAIL() raise_error()",
        "part.h": '#include "mem.h"\nint raise_error();',
        "a.cpp": USER + '#include "mem.h"\nint x = FAIL();',
    },
    "an operator behind it, for a member's type": {
        "inner.h": PART,
        "box.h": '#include "inner.h"\nstruct Box { Part left, right; };',
        "sum.h": '#include "inner.h"\nint operator+(Part, Part);',
        "part.h": '#include "sum.h"\nint other();',
        "a.cpp": '#include "box.h"\n' + USER + "int f(Box a) { return a.left + a.right; }",
    },
    "a covariant return with no keyword": {
        "device.h": "struct Device { virtual Device *copy(); };",
        "part.h": '#include "device.h"\nstruct Part : Device {};',
        "a.cpp": '#include "device.h"\n' + FORWARD + "struct Maker : Device { Part *copy(); };",
    },
    "a macro that the other branch defines": {
        "part.h": "#define TRACE 1",
        "all.h": f"#ifndef NDEBUG\n{USER}#else\n#define TRACE 0\n#endif\nint f();",
        "a.cpp": '#include "all.h"\nint x = TRACE;',
    },
    "a type that the other branch includes": {
        "part.h": PART,
        "win.h": PART,
        "all.h": f'#ifndef _WIN32\n{USER}#else\n#include "win.h"\n#endif\nint f();',
        "a.cpp": '#include "all.h"\nPart x;',
    },
    "a macro of a header that comes earlier": {
        "mem.h": "#define FAIL() raise_error()",
        "part.h": '#include "mem.h"\nint raise_error();',
        "a.cpp": '#include "mem.h"\n' + USER + "int x = FAIL();",
    },
    "an #undef": {"part.h": "#undef max\nint f();", "a.c": "#define max 1\n" + USER + "int max;"},
    "a macro for the system that would come too late": {
        "setup.h": "#define _GNU_SOURCE",
        "part.h": '#include "setup.h"\nint f();',
        "a.c": USER + '#include <string.h>\n#include "setup.h"\nvoid *x = memmem;',
    },
    "a delete": {"part.h": PART, "a.cpp": FORWARD + "void drop(Part *p) { delete p; }"},
}
# What a file may do with a type that it never names. `shop.h` only declares it.
SHOP = (
    "struct Lamp;\nusing Light = Lamp *;\nLamp *nearest();\nLamp copy();\nLight light();\nvoid plug(struct Device *);"
)
UNNAMED_USES = ["nearest()->on();", "delete nearest();", "sizeof *nearest();", "copy();", "plug(light());"]


@pytest.mark.parametrize("files", UNUSED.values(), ids=UNUSED)
def test_unused(box, files):
    use = use_in(box, files)
    assert (use["advice"], use["names"], use["relying"]) == ("unused", [], [])
    assert compiles_without_it(box, files)


@pytest.mark.parametrize("code", FORWARD_DECLARED.values(), ids=FORWARD_DECLARED)
def test_declare_it_forward(box, code):
    files = {"part.h": PART, "box.h": FORWARD + code, "a.cpp": '#include "box.h"'}
    use = use_in(box, files)
    assert (use["advice"], use["names"], use["relying"]) == ("forward-declare", ["Part"], [])
    assert compiles_without_it(box, files)


def test_a_class_of_another_namespace_is_declared_forward(box):
    files = {"part.h": f"namespace kit {{ {PART} }}", "a.cpp": USER + "void add(const kit::Part &part);"}
    assert use_in(box, files)["advice"] == "forward-declare"


@pytest.mark.parametrize(("header", "code", "name"), NEEDED.values(), ids=NEEDED)
def test_needed(box, header, code, name):
    use = use_in(box, {"part.h": header, "a.cpp": USER + code})
    assert (use["advice"], use["names"]) == ("needed", [name])


@pytest.mark.parametrize("files", UNTOLD.values(), ids=UNTOLD)
def test_no_advice_where_the_include_is_needed_unseen(box, files):
    assert use_in(box, files)["advice"] is None
    assert not compiles_without_it(box, files)


@pytest.mark.parametrize("code", UNNAMED_USES)
def test_a_type_that_another_header_hands_over(box, code):
    files = {"part.h": LAMP, "shop.h": SHOP, "a.cpp": f'{USER}#include "shop.h"\nvoid f() {{ {code} }}'}
    assert use_in(box, files)["advice"] is None
    assert not compiles_without_it(box, files)


@pytest.mark.parametrize(
    "files",
    [
        {"part.h": PART, "a.cpp": USER + "int f( {"},
        {"part.h": "struct Part { @ };", "a.cpp": USER + "int x;"},
        {"part.h": PART, "a.cpp": '#include "part.h" //? // IWYU pragma: keep\nint x;'},
        {"part.h": PART, "part.cpp": USER + "int x;"},
        {"part.h": PART, "all.h": USER},
        {"lib/part.h": PART, "lib.h": '#include "lib/part.h" //?\nint version();'},
        {
            "list.inc": "struct NAME(list) { int first; };",
            "part.h": '#define NAME(n) int_##n\n#include "list.inc"\nint other(void);',
            "first.h": '#include "part.h"',
            "a.c": '#include "first.h"\n' + USER + "struct int_list x;",
        },
        {"part.h": "int once = enrol();", "a.cpp": USER + "int x;"},
        {"part.h": "struct Png { static inline bool is_known = enrol(); };", "a.cpp": USER + "int x;"},
        {"part.h": "__attribute__((constructor)) static void start(void) {}", "a.c": USER + "int x;"},
        {"part.h": "const char font[] = {1, 2};", "a.c": USER + "int x;"},
        {"part.h": "#pragma config WDTE = OFF\n#define CLOCK 4", "a.c": USER + "int x;"},
        {"part.h": "#define new DEBUG_NEW", "a.cpp": USER + "int *x = new int;"},
        {"part.h": "class Box;\nint f();", "box.h": "class Box {};", "a.cpp": USER + '#include "box.h"\nBox x;'},
        {"part.h": "#define _GNU_SOURCE\nint f();", "a.c": USER + "int x;"},
        {"a.c": "#include <stdio.h> //?\n#include <stdlib.h>\nvoid *x = NULL;"},
        {"a.cpp": "#include <library/thing.h> //?\nint x;"},
        {
            "a.cpp": '#include <cstdio> //?\n#include "list.h"\nvoid List::remove() {}',
            "list.h": "struct List { void remove(); };",
        },
    ],
)
def test_no_advice_without_evidence(box, files):
    assert use_in(box, files)["advice"] is None


RELYING = {
    "it names the type": {"middle.h": USER + "int f();", "a.cpp": '#include "middle.h"\nPart x;'},
    "two levels up": {
        "middle.h": USER + "int f();",
        "top.h": '#include "middle.h"\nint g();',
        "a.cpp": '#include "top.h"\nPart x;',
    },
    "a standard name": {
        "middle.h": "#include <map> //?\nint f();",
        "a.cpp": '#include "middle.h"\nstd::map<int, int> x;',
    },
    "it deletes a member": {
        "middle.h": FORWARD + "struct Box { ~Box(); Part *part; };",
        "a.cpp": '#include "middle.h"\nBox::~Box() { delete part; }',
    },
    "it copies what it is handed": {
        "middle.h": FORWARD + "Part &best();",
        "a.cpp": '#include "middle.h"\nauto x = best();',
    },
    "a standard function named like a field": {
        "middle.h": "#include <stdlib.h> //?\nstruct Pool { int free; };",
        "a.cpp": '#include "middle.h"\nvoid drop(void *a) { free(a); }',
    },
    "a standard function that Windows has as a macro": {
        "middle.h": '#include "windows.h"\n#include <strings.h> //?\nint f();',
        "windows.h": "#ifdef _WIN32\n#define strcasecmp _stricmp\n#endif",
        "a.cpp": '#include "middle.h"\nint x = strcasecmp("a", "b");',
    },
    "an overload of abs": {
        "middle.h": "#include <math.h> //?\nint f();",
        "a.cpp": '#include <cstdlib>\n#include "middle.h"\nstatic_assert(sizeof abs(0.5) == sizeof 0.5, "");',
    },
    "by another header's macro": {
        "new.h": "#define NEW_PART Part()",
        "middle.h": f'#include "new.h"\n{USER}int f();',
        "part.h": f'#include "new.h"\n{PART}',
        "a.cpp": '#include "middle.h"\nauto x = NEW_PART;',
    },
    "a literal": {
        "middle.h": "#include <chrono> //?\nint f();",
        "a.cpp": '#include <cstddef>\n#include "middle.h"\nusing namespace std;\nauto x = 5ms;',
    },
    "an operator hands it over": {
        "middle.h": FORWARD + "struct Box { Part &operator[](int); };",
        "a.cpp": '#include "middle.h"\nint f(Box box) { return box[0].weight; }',
    },
    "a loop hands it over": {
        "middle.h": FORWARD + "struct Box { Part *begin(); Part *end(); };",
        "a.cpp": '#include "middle.h"\nvoid f(Box box) { for (auto &each : box) each.size(); }',
    },
    "it makes one for a constructor": {
        "middle.h": FORWARD + "struct Box { Box(const Part &, int); };",
        "a.cpp": '#include "middle.h"\nBox x({1}, 2);',
    },
    "a macro hands it over": {
        "middle.h": FORWARD + "Part *best();\n#define BEST best()",
        "a.cpp": '#include "middle.h"\nint x = BEST->weight;',
    },
    "a `using namespace`": {
        "part.h": "#include <string>\nusing namespace std;\nint other();",
        "middle.h": USER + "int f();",
        "a.cpp": '#include <string>\n#include "middle.h"\nstring x;',
    },
}


@pytest.mark.parametrize("files", RELYING.values(), ids=RELYING)
@pytest.mark.parametrize("is_mended", [False, True])
def test_the_files_that_rely_on_it(box, files, is_mended):
    bystander = '#include "middle.h"\nstruct Own { int size(); };\nint size_of(Own own) { return own.size(); }'
    files = {"part.h": PART, "bystander.cpp": bystander} | files
    use = use_in(box, files)
    assert use["advice"] in ("unused", "forward-declare")
    assert use["relying"] == ["a.cpp"]
    assert compiles_without_it(box, files, use["relying"] if is_mended else ()) == is_mended


def test_an_alias_hands_it_over_though_a_class_has_its_name(box):
    """The two are mirrored, so that it does not matter which type is followed first."""
    files = {
        "part.h": "struct Row { int id; };\nstruct Table { int id; };",
        "middle.h": USER + "int f();",
        "rows.h": "struct Row;\nnamespace rows { using Handle = Row *; struct Ref { Ref(Row &); }; }",
        "tables.h": "struct Table;\nnamespace tables { using Ref = Table *; struct Handle { Handle(Table &); }; }",
        "first.h": '#include "rows.h"\n#include "tables.h"\nrows::Handle first();',
        "last.h": '#include "rows.h"\n#include "tables.h"\ntables::Ref last();',
        "a.cpp": '#include "middle.h"\n#include "first.h"\nint x = first()->id;',
        "b.cpp": '#include "middle.h"\n#include "last.h"\nint y = last()->id;',
    }
    relying = use_in(box, files)["relying"]
    assert relying == ["a.cpp", "b.cpp"]
    assert compiles_without_it(box, files, relying)


@pytest.mark.parametrize("template", ["#define INDEX @TYPE@", "typedef ${TYPE} INDEX;", "typedef int64_t INDEX;"])
def test_a_generated_header_may_need_it(box, template):
    files = {"config.h.in": template, "a.c": '#include <stdint.h> //?\n#include "config.h"\nINDEX x;'}
    assert use_in(box, files)["advice"] is None


def test_what_the_build_generates_may_rely_on_it(box):
    files = {"part.h": PART, "middle.h": USER + "int f();", "a.cpp": '#include "api.h"\nPart x;'}
    files |= dict.fromkeys(["api.h.in", "version.c.in"], '#include "middle.h"\n')
    assert use_in(box, files)["relying"] == ["a.cpp", "api.h.in", "version.c.in"]


def test_a_name_that_comes_through_a_generated_header(box):
    files = {"config.h.in": "#include <stdbool.h>\n", "a.c": '#include "middle.h"\nbool x;'}
    use = use_in(box, files | {"middle.h": '#include <limits.h> //?\n#include "config.h"\nint f(void);'})
    assert (use["advice"], use["relying"]) == ("unused", [])


def test_a_file_with_its_own_include_does_not_rely_on_it(box):
    files = {"part.h": PART, "middle.h": USER + "int f();", "a.cpp": '#include "middle.h"\n#include "part.h"\nPart x;'}
    assert use_in(box, files)["relying"] == []


def test_a_header_whose_own_include_is_unresolved_does_not_rely_on_others(box):
    files = {"part.h": '#include "one/base.h"', "middle.h": USER + "int f();", "one/base.h": PART, "two/base.h": PART}
    files |= {"view/view.h": "#include <base.h>\nPart held;", "a.cpp": '#include "middle.h"\n#include "view/view.h"'}
    assert "view/view.h" not in use_in(box, files | {"part.h": '#include "one/base.h"\nint g();'})["relying"]


@pytest.mark.parametrize("command", [["check"], ["why", "cl/", "neon/"]])
def test_a_file_relies_on_includes_that_are_to_go_together(box, command):
    headers = dict.fromkeys(["cl/a.h", "cl/b.h"], '#include "neon/n.h"\nvoid f(Part &part);\n')
    user = '#include "cl/a.h"\n#include "cl/b.h"\nPart x;\n'
    box.write(headers | {"neon/n.h": f"#pragma once\n{PART}", "main.cpp": user}, NO_NEON)
    assert run(*command).out.count("declare it forward. main.cpp seems to rely on this include") == 2


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "latin-1"])
def test_a_file_however_it_was_saved(box, encoding):
    texts = {"part.h": f"#pragma once\r\n// größe\r\n{PART}", "a.cpp": '// é\r\n#include "part.h"\r\nPart *x;\r\n'}
    box.write({path: text.encode(encoding) for path, text in texts.items()})
    assert "only points to Part, so declare it forward" in run("why", "a.cpp", "part.h").out


def test_check_says_it_under_an_error_and_fixes_nothing_by_it(box):
    files = {"neon/n.h": f"#pragma once\n{PART}", "common/util.h": '#include "neon/n.h"\nint f();\n'}
    box.write(LEAK | files | {"cl/a.cpp": '#include "common/util.h"\nPart x;\n'}, NO_NEON).commit()
    text = run("check", "--fix", expect=1).out
    assert "  Nothing of this header is used here. cl/a.cpp seems to rely on this include" in text
    assert box.git("status", "--short") == ""


@pytest.fixture
def three_headers(box):
    headers = {
        f"{name}.h": f"#pragma once\nint {name}();\n" + "\n" * size
        for name, size in [("small", 1), ("big", 99), ("used", 999)]
    }
    box.write(headers | {"a.cpp": "".join(f'#include "{path}"\n' for path in headers) + "int x = used();\n"})


def test_free_wins_are_the_unused_includes_by_their_bytes(three_headers):
    wins = run("stats", "--format", "json", "--compiler", "none").json["free-wins"]
    assert [(each["to"], each["bytes"], each["advice"]) for each in wins] == [
        ("big.h", 123, "unused"),
        ("small.h", 27, "unused"),
    ]


def test_no_removal_is_advised_where_too_many_files_would_be_parsed(three_headers, monkeypatch):
    monkeypatch.setattr(stats, "FOR_STATS", MaxFiles(3, 3))
    answer = run("stats", "--format", "json", "--compiler", "none").json
    assert answer["free-wins"] == []
    advice = {each["to"]: each["advice"] for each in answer["savings"]}
    assert advice == {"used.h": "needed", "big.h": None, "small.h": None}


def test_check_parses_no_other_header_to_say_that_one_is_needed(box, monkeypatch):
    parsed = []
    read_facts = parsing.read_facts
    monkeypatch.setattr(parsing, "read_facts", lambda data: parsed.append(data) or read_facts(data))
    user = '#include "common/other.h"\n#include "neon/n.h"\nPart x;\n'
    box.write({"neon/n.h": f"#pragma once\n{PART}", "common/other.h": "int other();\n", "cl/a.cpp": user}, NO_NEON)
    assert "It is needed for Part." in run("check", expect=1).out
    assert len(parsed) == 2


def test_an_aside_parses_less_in_a_large_project():
    assert [FOR_AN_ASIDE.in_project_of(files) for files in (15_000, 15_001)] == [2_000, 100]
