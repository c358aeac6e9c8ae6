"""The lines that declare and import C++20 modules."""

import pytest
from rule_cases import case

from incguard.cpp.scan import scan

READ = [
    case("an interface", "export module a.b;\nimport c;\nexport import d . e;\n", ["a.b"], ["c", "d.e"]),
    case("an implementation unit", "module a;\n", [], ["a"]),
    case("a global fragment", 'module;\n#include "x.h"\nmodule a;\n', [], ["x.h", "a"]),
    case("partitions", "export module a:p;\nimport :q;\nexport import : r.s;\n", ["a:p"], ["a:q", "a:r.s"]),
    case("an implementation partition", "module a:p;\n", ["a:p"], []),
    case("a private fragment", "export module a;\nmodule :private;\n", ["a"], []),
    case("headers", 'import <vector>;\nexport import "x/y.h";\n', [], ["vector", "x/y.h"]),
    case("an attribute", "export module a [[deprecated]];\nimport b [[x]];\n", ["a"], ["b"]),
    case("comments within", "/* a\n*/ import /* b\n */ c /**/; // d\n", [], ["c"]),
    case("splices", "imp\\\nort a\\\nb;\n", [], ["ab"]),
    case("after other code", "int f() { return '}'; }\nimport a;\n", [], ["a"]),
    case("a macro of the file", "#define NAME a.b\nimport NAME;\n", [], ["a.b"]),
    case("a dead branch", "#if 0\nexport module a;\nimport b;\n#else\nimport c;\n#endif\n", [], ["c"]),
    case("a module in some builds", '#ifndef M\n#include "a.h"\n#else\nmodule a;\n#endif\n', [], ["a.h", "a"]),
]
NOT_READ = [
    case("a comment", "/*\nimport a;\n*/\n// \\\nimport b;\n"),
    case("a raw string", 'auto text = R"(\nimport a;\n)";\n'),
    case("a macro's body", "#define X \\\nimport a;\n"),
    case("variables of these names", "int import, module;\nvoid f() {\nimport = 1;\nmodule;\nimport <a> b;\n}\n"),
    case("members", "struct s {\n  module m;\n  import i;\n};\n"),
    case("a type named module", "struct module {};\nmodule m;\n"),
    case("a type named import", "typedef struct {\n  int x;\n} import;\nimport i;\n"),
    case("a qualified name", "import::type a;\nmodule::type b;\n"),
]


@pytest.mark.parametrize(("text", "declared", "spellings"), READ)
def test_read(text, declared, spellings):
    scanned = scan(text.encode(), modules=True)
    assert list(scanned.declared_modules) == declared
    assert [directive.spelling for directive in scanned.directives] == spellings


@pytest.mark.parametrize("text", NOT_READ)
def test_not_read(text):
    scanned = scan(text.encode(), modules=True)
    assert not scanned.directives
    assert not scanned.declared_modules


def test_a_type_named_module_from_a_header():
    assert not scan(b'#include "module.h"\nmodule m;\n', modules=True).uses_modules
