"""Whether an include that was not resolved looks like one of the project's own, or like a library's."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from incguard.graph.model import EXTERNAL, Include
from incguard.graph.names import normalize_path

# The top folders of widely used libraries, in lower case.
_LIBRARIES = frozenset(
    """absl asm benchmark boost catch2 cl cuda curl doctest eigen eigen3 flatbuffers fmt folly gflags gl glib glm glog
    gmock google grpcpp gsl gtest gtk linux mach netinet nlohmann opencv2 openssl pybind11 qtcore qtgui qtwidgets
    rapidjson sdl2 spdlog sys tbb thrust unicode vulkan x11 yaml-cpp""".split()  # noqa: SIM905
)


def uses_only_quotes(includes: Iterable[Include], kinds: Sequence[str]) -> bool:
    """Whether the project's own headers, where they are spelled with a folder, are always in quotes."""
    forms = set()
    for include in includes:
        if kinds[include.target] != EXTERNAL and "/" in (include.spelling or ""):
            forms.add(include.form)
    return forms == {"quote"}


def looks_like_own_header(spelling: str, form: str | None, project_uses_only_quotes: bool) -> bool:
    """`form` is None for the label of a drawn graph, which shows no quotes or angles."""
    top, slash, _ = normalize_path(spelling).partition("/")
    if slash and top.lower() in _LIBRARIES:
        return False
    if form == "quote":
        return True
    if form == "angle" and project_uses_only_quotes:
        return False
    return bool(slash)
