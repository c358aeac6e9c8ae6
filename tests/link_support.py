"""The parts of linking, over files in memory. A header name is given as it is written: `"a.h"` or `<a.h>`."""

from incguard.cpp.directive import parse_header_name
from incguard.fs.memory import MemorySnapshot
from incguard.fs.tree import Tree
from incguard.link.evidence import gather_evidence
from incguard.link.inference import InferredRoots
from incguard.link.lookup import HeaderLookup
from incguard.link.resolver import Resolver
from incguard.link.settings import SearchPath, SourceSettings


def lookup_of(paths, **settings):
    tree = Tree(MemorySnapshot(dict.fromkeys(paths, b"")), MemorySnapshot.ROOT)
    return HeaderLookup(tree, SourceSettings(**settings))


def search_path(*folders, **fields):
    """As with -I, nothing is inferred."""
    return SearchPath(folders, inferred=False, **fields)


def roots_of(lookup, included=(), wrappers=()):
    """The project includes the names in `included`. Each of the `wrappers` is a file that includes its own name."""
    names = [parse_header_name(literal) for literal in included]
    evidence = gather_evidence(lookup.namesakes, names, lambda path, _name: path in wrappers)
    return InferredRoots(lookup.namesakes, evidence)


def inferring_resolver(lookup, included=()):
    return Resolver(lookup, SearchPath(), roots_of(lookup, included))
