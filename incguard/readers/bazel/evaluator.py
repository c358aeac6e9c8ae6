"""Evaluates BUILD files. It is a program of its own, so that a file which loops or eats memory ends only that.

It reads a `Job` as JSON on its standard input, and prints an event on each line. It imports nothing of incguard's.
Starlark itself has no way to reach a file, the network or another program.

Starlark has no exceptions, so each top-level statement is evaluated alone, and one that fails costs only itself.
Every name that a file uses starts out as a stand-in, which records its calls. That is all that a native rule needs.
"""

from __future__ import annotations

import faulthandler
import json
import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple, TypedDict

import starlark

# These stand among an attribute's strings. `rules.py` has them too.
UNKNOWN = "<unknown>"
SELECTED = "<selected>"
OR = "<or>"
_PROBE = "//incguard:probe"

_PRELUDE = f'''
def _strings(value):
    if type(value) == "dict":
        value = [each for each in value.keys() + value.values() if type(each) == "string"]
    if type(value) in ("list", "tuple"):
        return [each if type(each) == "string" else "{UNKNOWN}" for each in value]
    if type(value) in ("bool", "int"):
        return ["1"] if value else ["0"]
    if value == None:
        return []
    return [value if type(value) == "string" else "{UNKNOWN}"]

def recorder(kind, origin):
    def record(*args, **kwargs):
        attributes = {{name: _strings(value) for name, value in kwargs.items()}}
        attributes["(arguments)"] = [text for value in args for text in _strings(value)]
        _record(kind, origin, attributes)
        return ["{UNKNOWN}"]
    return record

def _select(branches, no_match_error = None):
    values = [value for value in branches.values() if value != None]
    if not values:
        return None
    if type(values[0]) in ("list", "tuple"):
        return ["{SELECTED}"] + [each for value in values for each in value] + ["{SELECTED}"]
    if type(values[0]) == "string":
        return "{OR}".join(values)
    if type(values[0]) == "dict":
        return {{key: each for value in values for key, each in value.items()}}
    return values[0]

def _macro(implementation, attrs = {{}}, **_):
    def call(**kwargs):
        implementation(**dict({{name: [] for name in attrs}} | {{"visibility": None}}, **kwargs))
    return call

def _depset(direct = None, transitive = None, **_):
    items = [each for inner in transitive or [] for each in inner.to_list()] + list(direct or [])
    return struct(to_list = lambda: list({{each: None for each in items}}))

_KNOWN = {{
    "select": _select,
    "selects.with_or": _select,
    "glob": lambda include = [], exclude = [], **_: _glob(include, exclude),
    "package_name": lambda: _package_name(),
    "package_relative_label": lambda label: label,
    "repository_name": lambda: "@",
    "repo_name": lambda: "",
    "module_name": lambda: "",
    "module_version": lambda: "",
    "existing_rule": lambda name: {{"name": name}} if _exists(name) else None,
    "existing_rules": lambda: fail("it asks for existing_rules()"),
    "paths.join": lambda *parts: "/".join([each for each in parts if each]),
    "depset": _depset,
    "rule": lambda *_, **__: recorder("a rule of this repository", "rule"),
    "macro": _macro,
}}

def stand_in(kind, origin):
    if origin == "unexpanded":
        return lambda *_, **__: fail(kind + " could not be loaded")
    kind = kind.removeprefix("native.")
    return _KNOWN.get(kind) or recorder(kind, origin)

def label_in(package):
    return lambda text: text if text[:1] in ("/", "@") else "//" + package + ":" + text.removeprefix(":")
'''
_KEYWORDS = "and break continue def elif else for if in lambda load not or pass return None True False"
_BUILT_IN = """abs all any bool dict dir enumerate fail float getattr hasattr hash int json len list max min range repr
reversed sorted str struct tuple type zip Label"""
_NOT_TO_BE_BOUND = frozenset(f"{_KEYWORDS} {_BUILT_IN}".split())
_TESTING_WORDS = ("if", "elif", "and", "or", "not")
_TOKEN = re.compile(
    r"""(?xs)
      (?P<string> [rb]{0,2} (?P<quote> "{3} | '{3} | " | ' ) (?:\\.|[^\\])*? (?P=quote) )
    | \#[^\n]* | \\\n | \d\w* | \.[ ]*\w+
    | (?P<name> [^\W\d]\w* (?:\.\w+)* ) (?= [ ]* (?P<next> \( | =(?!=) )? )
    | (?P<open> [(\[{] ) | (?P<close> [)\]}] ) | (?P<comma> , )
    | (?P<start> \n (?= [^\s\#] ) )
    """
)
_GLOBALS = starlark.Globals.extended_by([starlark.LibraryExtension.StructType, starlark.LibraryExtension.Json])
_DIALECT = starlark.Dialect.standard()
_DIALECT.enable_keyword_only_arguments = True


class Package(TypedDict):
    path: str  # of its BUILD file
    workspace: str
    name: str
    files: list[str]  # from its folder


class Job(TypedDict):
    texts: dict[str, str]  # of the BUILD and .bzl files, by path
    packages: list[Package]
    workspaces: dict[str, str]  # the folder of each, by the name that it has as a repository
    seconds: int  # for each package
    megabytes: int


class Statement(NamedTuple):
    text: str
    line: int
    names: dict[str, bool]  # those that it uses, with their fields, and whether each is called
    tested: set[str]  # those of them on which a branch depends
    commas: list[int]  # where the arguments of its outermost call end

    @property
    def function(self) -> str:
        """That which it calls, if it is a call."""
        call = re.match(r"([\w.]+)\s*\(", self.text)
        return call[1] if call else ""

    def arguments(self) -> dict[str, str]:
        """The text of each keyword argument, if it is a call."""
        starts = [self.text.find("("), *self.commas]
        texts = [self.text[start + 1 : end] for start, end in zip(starts, self.commas)]
        matches = [re.match(r"(?:\s|#.*\n)*(\w+)\s*=(?!=)", text) for text in texts]
        return {match[1]: match.string[match.end() :] for match in matches if match}


def main() -> None:
    job: Job = json.load(sys.stdin.buffer)
    # Making a backtrace with no memory left can hang.
    os.environ["RUST_BACKTRACE"] = "0"
    if sys.platform != "win32":
        import resource

        # macOS refuses it.
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_DATA, (job["megabytes"] << 20, job["megabytes"] << 20))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    evaluator = Evaluator(job)
    for package in job["packages"]:
        # Its thread can end the process even while the interpreter is deep in one operation.
        faulthandler.dump_traceback_later(job["seconds"], exit=True)
        evaluator.evaluate_package(package)
    faulthandler.cancel_dump_traceback_later()


def report(*event: object) -> None:
    print(json.dumps(event), flush=True)


class Evaluator:
    def __init__(self, job: Job) -> None:
        self._job = job
        self._package = Package(path="", workspace="", name="", files=[])
        self._names: set[str] = set()  # of its targets so far
        self._modules: dict[str, starlark.FrozenModule | None] = {}
        self._probed: list[str] | None = None  # during a probe, the targets that it has reached
        prelude = starlark.Module()
        prelude.add_callable("_record", self._record)
        prelude.add_callable("_glob", lambda include, exclude: glob(self._package["files"], include, exclude))
        prelude.add_callable("_package_name", lambda: self._package["name"])
        prelude.add_callable("_exists", lambda name: name in self._names and self._probed is None)
        _run(prelude, _PRELUDE)
        self._prelude = prelude.freeze()

    def evaluate_package(self, package: Package) -> None:
        self._package = package
        self._names = set()
        report("package", package["path"])
        self._evaluate(package["path"], package["workspace"])

    def _evaluate(self, path: str, workspace: str) -> starlark.Module:
        text = self._job["texts"][path]
        module = starlark.Module()
        report("at", path, 1, None)
        try:
            loads = starlark.parse(path, text, _DIALECT).loads()
        except starlark.StarlarkError as error:
            line = re.search(r"--> .*:(\d+):\d+", str(error))
            report("syntax", path, int(line[1]) if line else 1, _message(error))
            return module
        loaded = {each.module_id: self._load(each.module_id, path, workspace) for each in loads}
        foreign = {each.module_id for each in loads if self._path_of(each.module_id, path, workspace) is None}
        kinds = {name: (kind, each.module_id) for each in loads for name, kind in each.symbols.items()}
        statements = list(split_statements(text))
        package = path.removeprefix(workspace).rpartition("/")[0]
        prelude = starlark.FileLoader(lambda _: self._prelude)
        _run(module, _stand_ins(statements, kinds, foreign, package), prelude)

        from_elsewhere = {name for name, (_, label) in kinds.items() if label in foreign}
        own = kinds.keys() - from_elsewhere if path == self._package["path"] else set()
        loader = starlark.FileLoader(lambda label: loaded[label] or starlark.Module().freeze())
        for statement in statements:
            name = re.fullmatch(r"""\s*(["'])([^"']+)\1\s*""", statement.arguments().get("name", ""))
            report("at", path, statement.line, name[2] if name and statement.function else None)
            # A stand-in is always true, so a test of one may take a branch that Bazel does not.
            if untestable := sorted(statement.tested & from_elsewhere):
                problem: str | None = f"it tests {untestable[0]}, which comes from another repository"
            else:
                problem = _attempt(module, statement.text, loader)
            if problem and path == self._package["path"] and not statement.text.startswith("load"):
                _salvage(module, statement, problem, untestable, is_macro=statement.function.partition(".")[0] in own)
            elif name and statement.function in own:
                self._probe(module, statement)
        return module

    def _record(self, kind: str, origin: str, attributes: dict[str, list[str]]) -> None:
        if self._probed is None:
            report("call", kind, origin, attributes)
            self._names.update(attributes.get("name", ()))
        elif _PROBE in attributes.get("deps", ()):
            self._probed += attributes.get("name", [])

    def _probe(self, module: starlark.Module, call: Statement) -> None:
        """Calls a macro again with one more dependency, to see which of its targets an edit of the call would reach."""
        arguments = call.arguments()
        arguments["deps"] = f'["{_PROBE}"] + (({arguments.get("deps", "[]")}\n) or [])'
        self._probed = []
        _attempt(module, _call_text(call.function, arguments))
        report("macro", self._probed)
        self._probed = None

    def _load(self, label: str, path: str, workspace: str) -> starlark.FrozenModule | None:
        """None for a file of another repository, for one that is missing, and in a cycle."""
        found = self._path_of(label, path, workspace)
        if found is None or found[0] not in self._job["texts"]:
            return None
        if found[0] not in self._modules:
            self._modules[found[0]] = None
            self._modules[found[0]] = self._evaluate(*found).freeze()
        return self._modules[found[0]]

    def _path_of(self, label: str, path: str, workspace: str) -> tuple[str, str] | None:
        """With its workspace."""
        repository, slashes, rest = label.partition("//")
        if not slashes:
            folders = path.split("/")[:-1]
            # A .bzl file may lie below its package's folder.
            while folders and not any(
                "/".join([*folders, name]) in self._job["texts"] for name in ("BUILD", "BUILD.bazel")
            ):
                folders.pop()
            return "/".join([*folders, label.removeprefix(":")]), workspace
        if name := repository.lstrip("@"):
            if name not in self._job["workspaces"]:
                return None
            workspace = self._job["workspaces"][name]
        return workspace + rest.replace(":", "/").lstrip("/"), workspace


def _run(module: starlark.Module, text: str, loader: starlark.FileLoader | None = None) -> None:
    starlark.eval(module, starlark.parse("statement", text, _DIALECT), _GLOBALS, loader)


def _attempt(module: starlark.Module, text: str, loader: starlark.FileLoader | None = None) -> str | None:
    """What went wrong, if anything."""
    try:
        # The library hands the last value to Python, and fails on a function.
        _run(module, f"{text}\nNone", loader)
    except starlark.StarlarkError as error:
        return _message(error)
    return None


def _message(error: Exception) -> str:
    line = next((line for line in str(error).splitlines() if line.startswith("error: ")), str(error))
    return re.sub(r"^error: (Parse error: |fail: )?", "", line).partition(", expected one of")[0][:200]


def _salvage(module: starlark.Module, call: Statement, problem: str, untestable: list[str], is_macro: bool) -> None:
    """Records a call that failed, with those of its arguments that can be evaluated."""
    arguments = call.arguments() if call.function else {}
    for name, text in arguments.items():
        if any(each in text for each in untestable) or _attempt(module, f"({text}\n)"):
            arguments[name] = f'["{UNKNOWN}"]'
    # A rule is the same rule though one of its attributes is not known. What a macro would make of that is not.
    is_whole = "name" in arguments and not re.search(r"[,(]\s*\*", call.text)
    if is_macro or not is_whole or _attempt(module, _call_text(call.function, arguments)):
        report("failed", problem)
        _attempt(module, _call_text(f'incguard_recorder("{call.function}", "unexpanded")', arguments))


def _call_text(function: str, arguments: dict[str, str]) -> str:
    """An argument may end in a comment."""
    pairs = "".join(f"{name} = {text}\n," for name, text in arguments.items())
    return f"{function}({pairs})"


def split_statements(text: str) -> Iterator[Statement]:
    """For a text that parses."""
    start = 0
    depth = 0
    previous = ""
    statement = Statement("", 1, {}, set(), [])
    for token in _TOKEN.finditer(f"{text}\nend"):
        if (name := token["name"]) and not (depth and token["next"] == "="):
            statement.names[name] = statement.names.get(name) or token["next"] == "("
            if previous in _TESTING_WORDS:
                statement.tested.add(name.partition(".")[0])
        elif token["open"]:
            depth += 1
        elif token["close"] or token["comma"]:
            if depth == 1:
                statement.commas.append(token.start() - start)
            depth -= bool(token["close"])
        elif token["start"] and not depth:
            yield statement._replace(text=text[start : token.end()])
            statement = Statement("", statement.line + text.count("\n", start, token.end()), {}, set(), [])
            start = token.end()
        previous = token[0]


def _stand_ins(statements: list[Statement], kinds: dict[str, tuple[str, str]], foreign: set[str], package: str) -> str:
    """Starlark that binds every name. `kinds` has, for each that is loaded, its name there and the file's label."""
    uses: dict[str, Any] = {name: {} for name in kinds}
    called = set()
    for statement in statements:
        for name, is_called in statement.names.items():
            fields = uses
            for part in name.split("."):
                fields = fields.setdefault(part, {})
            called.update([name] if is_called else [])
    defined = {match[1] or match[2] for each in statements if (match := re.match(r"def +(\w+)|(\w+) *=", each.text))}

    def value(kind: str, fields: dict[str, Any], origin: str, is_function: bool) -> str:
        if fields:
            inner = [f"{name} = {value(f'{kind}.{name}', below, origin, True)}" for name, below in fields.items()]
            return f"struct({', '.join(inner)})"
        return f'incguard_stand_in("{kind}", "{origin}")' if is_function else f'["{UNKNOWN}"]'

    lines = [
        'load("prelude", incguard_stand_in = "stand_in", incguard_recorder = "recorder", incguard_label = "label_in")',
        f"Label = incguard_label({json.dumps(package)})",
    ]
    for name in sorted(uses.keys() - _NOT_TO_BE_BOUND):
        kind, label = kinds.get(name, (name, None))
        origin = "foreign" if label in foreign else "unexpanded" if label or name in defined else "native"
        is_function = name in called or "cc_" in kind
        lines.append(f"{name} = {value(kind, {} if name in called else uses[name], origin, is_function)}")
    return "\n".join([*lines, "None"])


def glob(files: list[str], include: list[str], exclude: list[str]) -> list[str]:
    included, excluded = _regex_of(include), _regex_of(exclude)
    found = [path for path in files if included.fullmatch(path) and not excluded.fullmatch(path)]
    return found + [UNKNOWN] * any(UNKNOWN in pattern for pattern in include)


def _regex_of(patterns: list[str]) -> re.Pattern[str]:
    wildcards = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*"}
    pieces = [re.split(r"(\*\*/|\*\*|\*)", pattern) for pattern in patterns]
    return re.compile("|".join("".join(wildcards.get(each) or re.escape(each) for each in row) for row in pieces))


if __name__ == "__main__":
    main()
