"""What the end of a file's name says about its language. Letter case does not matter."""

from __future__ import annotations

import re
from collections.abc import Iterable

INLINE_ENDINGS = (".inl", ".ipp", ".tpp", ".tcc", ".txx")
HEADER_ENDINGS = (".h", ".hh", ".hpp", ".hxx", ".h++", ".hp", ".cuh", *INLINE_ENDINGS)
ASSEMBLY_ENDINGS = (".s", ".sx", ".asm")
_MODULE_ENDINGS = (".cppm", ".ixx", ".cxxm", ".ccm", ".c++m", ".mpp", ".mxx")
_COMPILED_ENDINGS = (".c", ".cpp", ".cc", ".cxx", ".c++", ".cp", ".m", ".mm", ".cu", ".hip", ".cl", ".ino", ".pde")
UNIT_ENDINGS = (*_COMPILED_ENDINGS, *_MODULE_ENDINGS, *ASSEMBLY_ENDINGS)
_LEXER_ENDINGS = (".l", ".ll", ".lpp", ".lxx", ".l++", ".lex", ".flex", ".re", ".re2c", ".rl", ".gperf")
GRAMMAR_ENDINGS = (*_LEXER_ENDINGS, ".y", ".yy", ".ypp", ".yxx", ".y++", ".yacc", ".yp", ".bison", ".lemon")
BISON_ENDINGS = (".y", ".yy", ".ypp", ".yxx")
# The others are used for other things too, as .ll is by LLVM.
_PLAIN_GRAMMARS = (".l", ".lpp", ".lxx", *BISON_ENDINGS)
# The build makes config.h from config.h.in.
TEMPLATE_ENDINGS = (".cmake.in", ".in", ".cmake")
# Also from config_h.in, config.h.meson, config.hin or config.in.h.
_HEADER_TEMPLATE = re.compile(
    r"(?P<stem>.+?)([._](?P<before>h|hh|hpp|hxx)([._](cmake|in|meson|tmpl|template)|in)+|\.in\.(?P<after>h|hpp))"
)

_WITHOUT_MODULES = frozenset((".c", ".m", ".cl", *ASSEMBLY_ENDINGS, *GRAMMAR_ENDINGS))
_HEADERS = frozenset(HEADER_ENDINGS)
_UNITS = frozenset(UNIT_ENDINGS)
_SOURCES = _HEADERS.union(_UNITS, _PLAIN_GRAMMARS)
# What runs for each of a tree's files tries these first, which is twice as quick as finding the ending.
_COMMONEST = (".h", ".c", ".cpp", ".hpp", ".cc")

# An #include in one of these is a quotation, or a probe that no product is built from.
_PROSE = (
    "adoc cfg diff dox faq howto htm html log md markdown org patch po pod rst tex texi txt xhtml 1 2 3 4 5 6 7 8 9"
)
_SCRIPTS = "awk bash bat go java js kt lua php pl pm ps1 py rb rs sh swift tcl ts zsh"
_BUILD_FILES = (
    "ac am bazel bzl cmake d gn gni gyp gypi m4 mak make mk ninja pc pri pro props spec targets vcproj vcxproj"
)
_SETTINGS = "ini json toml yaml yml"
_DATA = "css csv dot ipynb lock map md5 plist rules sarif svg tsv xml"
# These are listed only to spare reading them.
_BINARIES = """7z a bin bmp bz2 dat db dll dylib elf exe gch gif gz hex ico jar jpeg jpg lib mp3 mp4 o obj ogg otf pch
pcm pdb pdf png pyc so tar tgz tmp ttf wav webm webp woff woff2 xz yuv zip"""
_NEVER_PREPROCESSED = frozenset(
    f".{ending}" for group in (_PROSE, _SCRIPTS, _BUILD_FILES, _SETTINGS, _DATA, _BINARIES) for ending in group.split()
)
_WITHOUT_MACROS = frozenset(f".{ending}" for group in (_PROSE, _DATA, _BINARIES) for ending in group.split())
_RUN_BY_BUILDS = frozenset(f".{ending}" for group in (_SCRIPTS, _BUILD_FILES) for ending in group.split())
_BUILD_FILE_NAMES = ("cmakelists.txt", "meson.build", "makefile", "gnumakefile", "kbuild", "scons", "wscript", "jam")
_SETS_FLAGS = re.compile(
    r"CMakeLists\.txt|CMake(User)?Presets\.json|meson\.(build|options)|meson_options\.txt|(GNUm|[mM])akefile([._].*)?"
    r"|Kbuild|Kconfig|SCons.*|wscript|Jam.*|BUILD|WORKSPACE|\.bazelrc|configure(\.ac)?|compile_commands\.json"
    r"|vcpkg\.json|conanfile\.(txt|py)|compile_flags\.txt|(premake\d|xmake)\.lua|platformio\.ini|sdkconfig|prj\.conf"
    r"|.*\.(bazel|bp|bzl|cmake|gni?|gypi?|mak|mk|ninja|pr[io]|props|targets|vcx?proj|pbxproj|xcconfig)"
)
_OTHER_NAME = re.compile(
    r"\..*|(readme|makefile|kconfig|kbuild)([._-].*)?|(license|changelog|changes|news|install|todo|configure)([._-]?\d.*)?"
)


def ending_of(path: str) -> str:
    """In lower case, with its dot. For a name with no dot, it is something that is no ending."""
    return path[path.rfind(".") :].lower()


def is_header(path: str) -> bool:
    return ending_of(path) in _HEADERS


def is_unit(path: str) -> bool:
    return ending_of(path) in _UNITS


def is_c(path: str) -> bool:
    """Whether a compiler takes it for C, or for assembly, and not for C++."""
    return not may_use_modules(path) and is_unit(path)


def is_module_interface(path: str) -> bool:
    return ending_of(path) in _MODULE_ENDINGS


def is_for_others(path: str) -> bool:
    """Whether it is there to be included or imported."""
    return is_header(path) or is_module_interface(path)


def may_use_modules(path: str) -> bool:
    """Here alone the letter case matters: a.C is C++."""
    return ending_of(path) not in _WITHOUT_MODULES or path.endswith(".C")


def is_source(path: str) -> bool:
    return ending_of(path) in _SOURCES


def sources_among(paths: Iterable[str]) -> list[str]:
    return [path for path in paths if path.endswith(_COMMONEST) or is_source(path)]


def header_made_from(path: str) -> str | None:
    """The name of the header that a build is likely to make of this file, if it is a template."""
    if path.endswith(_COMMONEST) and ".in." not in path:
        return None
    match = _HEADER_TEMPLATE.fullmatch(path.rpartition("/")[2])
    return match and f"{match['stem']}.{match['before'] or match['after']}"


def may_run_in_build(path: str) -> bool:
    name = path.rpartition("/")[2]
    return ending_of(path) in _RUN_BY_BUILDS or name == "BUILD" or name.lower().startswith(_BUILD_FILE_NAMES)


def sets_flags(path: str) -> bool:
    """Whether it is a file of a build system, and so may change how any unit is compiled."""
    return _SETS_FLAGS.fullmatch(path.rpartition("/")[2]) is not None and not header_made_from(path)


def may_name_macros(path: str) -> bool:
    """Whether it may be a source, or a part of the build."""
    return ending_of(path) not in _WITHOUT_MACROS or path.endswith(("CMakeLists.txt", "compile_flags.txt", ".cfg"))


def may_be_preprocessed(path: str) -> bool:
    """False only for a file that is known to be something else, such as a manual or a script."""
    if path.endswith(_COMMONEST):
        return True
    ending = ending_of(path)
    if ending in _SOURCES:
        return True
    if ending in TEMPLATE_ENDINGS:
        made = path.removesuffix(".in").removesuffix(".cmake")
        if is_source(made):
            return True
        ending = ending_of(path.removesuffix(".in"))
    if ending in _NEVER_PREPROCESSED:
        return False
    folder, _, name = path.rpartition("/")
    if folder.endswith("debian/patches"):
        return False
    return name not in ("BUILD", "WORKSPACE") and not _OTHER_NAME.fullmatch(name.lower())
