"""From CMake's reply to the model of targets."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from collections.abc import Set as AbstractSet
from functools import cache, cached_property
from typing import NamedTuple

from incguard.cpp.expression import Macros
from incguard.declared.cmake.advice import CMakeAdvisor, Folder, name_of_folder
from incguard.declared.cmake.freshness import staleness
from incguard.declared.cmake.guess import guess_owners
from incguard.declared.cmake.links import (
    CANNOT_BE_LINKED,
    INTERFACE_LIBRARY,
    OBJECT_LIBRARY,
    Links,
    add_links_written_since,
    read_links,
)
from incguard.declared.cmake.macros import header_macros, language_macros, macros_in, switches_among, target_macros
from incguard.declared.cmake.owners import (
    Consumers,
    Listed,
    faked_headers,
    find_owners,
    internal_files,
    shared_with_header_libraries,
    with_twins,
)
from incguard.declared.cmake.revision import Changes, changes_to, redirected_lines
from incguard.declared.cmake.sides import read_sides
from incguard.declared.cmake.unfound import Unfound, folder_key
from incguard.declared.cmake.written import Written, read_commands
from incguard.declared.project_files import ProjectFiles
from incguard.declared.switches import CHANGED, macros_tested
from incguard.declared.targets import Build, Configuration, Key, Owners, Target
from incguard.errors import plural
from incguard.fs.snapshot import Tree, path_below
from incguard.graph import walks
from incguard.graph.endings import GRAMMAR_ENDINGS, TEMPLATE_ENDINGS, is_header, is_unit
from incguard.graph.names import name_of, without_ending
from incguard.graph.unknown import Cause, Unknown
from incguard.graph.view import View
from incguard.policy.writing import inline_toml
from incguard.readers.cmake import folders
from incguard.readers.cmake.graphviz import read_link_graph
from incguard.readers.cmake.reply import Reply, ReplyTarget, read_reply
from incguard.readers.inputs import Input, Kind

_ENDINGS_FROM_GRAMMARS = (".c", ".cc", ".cpp", ".tab.c", ".tab.cc", ".tab.cpp", ".yy.c", ".yy.cc", ".yy.cpp")
_MAX_GUESS_WIDTH = 160  # in a warning


def build_input(project: ProjectFiles, configured: str | None) -> Input:
    return Input(Kind.CMAKE_BUILD, folders.find_build(project.build_files, project.list_tree().root, configured))


def read_build(
    project: ProjectFiles, view: View, build_folder: str | None, configured: Mapping[str, AbstractSet[int]]
) -> Build:
    """`configured` has the files that the config gives to some targets. Raises IncguardError."""
    tree = project.list_tree()
    reply = read_reply(project.build_files, build_input(project, build_folder).path, tree.root)
    graph = None if reply.has_links else read_link_graph(project.build_files, reply)
    cmake_files = [path for path in reply.cmake_files if _is_projects(path, reply, tree)]
    written = Written(read_commands(project.build_files, cmake_files), reply)
    # A custom target lists files only to show them in an IDE.
    built = {
        name: {key: each for key, each in targets.items() if each.type != "UTILITY"}
        for name, targets in reply.configurations.items()
    }
    links = {name: read_links(targets, graph, written, len(built) > 1) for name, targets in built.items()}

    stale: list[Unknown] = []
    changes = {name: Changes(of_one) for name, of_one in links.items()}
    if project.is_of_revision:
        sides = read_sides(written, reply, cmake_files, tree, project.build_files)
        changes = {name: changes_to(built[name], links[name], sides, reply.source) for name in built}
    else:
        stale = staleness(reply, graph, written, tree, cmake_files)
    for of_one in links.values() if stale else ():
        add_links_written_since(of_one, written)

    reader = _Reader(view, tree, reply, written, _configured_owners(view, configured))
    configurations = [reader.configuration(name, built[name], links[name], changes[name]) for name in built]
    in_force = {name: each.old_links for name, each in changes.items()}
    advisor = CMakeAdvisor(in_force, reader.folders, written, tree.root, reply, is_stale=bool(stale))
    headers = _ownerless_headers(view, reader.owners, reply, tree)
    all_links = {key: each for of_one in links.values() for key, each in of_one.items()}
    guess = guess_owners(view, headers, reader.owners, all_links, reader.search_folders, written) if headers else {}
    return Build(configurations, advisor, [*stale, *_ownerless_unknowns(view, headers, guess)], guess)


def _is_projects(path: str, reply: Reply, tree: Tree) -> bool:
    is_generated = reply.build != reply.source and path_below(path, reply.build) is not None
    return bool(path_below(path, tree.root)) and not is_generated


def _inside(full_paths: Iterable[str], root: str) -> set[str]:
    """The folders that hold files of the project, by their paths from the root. Empty for one that holds them all."""
    paths = ("" if path_below(root, folder) is not None else path_below(folder, root) for folder in full_paths)
    return {path and f"{path}/" for path in paths if path is not None}


def _configured_owners(view: View, configured: Mapping[str, AbstractSet[int]]) -> dict[str, list[Key]]:
    owners = defaultdict(list)
    for name, files in configured.items():
        for file in files & view.files:
            owners[view.paths[file]].append(name)
    return dict(owners)


class _Named(NamedTuple):
    owners: dict[tuple[str, str], Owners]
    unsure: set[tuple[str, str]]


class _Reader:
    """Its public fields are gathered from all the configurations."""

    def __init__(
        self, view: View, tree: Tree, reply: Reply, written: Written, configured: Mapping[str, list[Key]]
    ) -> None:
        self._view = view
        self._tree = tree
        self._reply = reply
        self._written = written
        self._configured = configured
        self._own_path: Callable[[str], str | None] = cache(self._find_own_path)
        self.owners: dict[str, Owners] = {}
        self.folders: dict[Key, Folder] = {}
        self.search_folders: dict[Key, set[str]] = {}  # those in the project that each target names itself

    def configuration(
        self, name: str, built: Mapping[Key, ReplyTarget], links: Mapping[Key, Links], changes: Changes
    ) -> Configuration:
        """As it was before the `changes`. Only today's `links` can explain what is in the reply."""
        listed = {key: self._listed(each, built, changes) for key, each in built.items()}
        configured = {path: keys for path, keys in self._configured.items() if links.keys() >= set(keys)}
        configured = with_twins(configured, listed)
        consumers = Consumers(links, [key for key, each in built.items() if each.commands])
        passed = self._folders_of_header_libraries(links)
        unlinked = self._folders_of_unlinked(links, listed, consumers)
        unfound = Unfound(self._view, self._tree, listed, consumers, unlinked)
        self._note_search_folders(listed, passed)

        owners = find_owners(self._view, self._tree, listed, consumers, self._written, configured)
        owners |= shared_with_header_libraries(owners, passed, self._tree.root, configured.keys())
        owners |= unfound.vendored(links, owners.keys())
        self.owners |= owners
        files: dict[Key, set[str]] = defaultdict(set)
        for path, keys in owners.items():
            for key in keys:
                files[key].add(path)
        heirs = {
            inside: mask for folder, mask in unfound.heirs.items() for inside in _inside([folder], self._tree.root)
        }
        internal = internal_files(listed, consumers, heirs, owners)
        faked = faked_headers(self._view, listed, consumers)

        named = self._named(unfound, built, links, owners)
        # A target does not compile without its header, so most likely it had the folder before the change.
        had_all = consumers.with_consumers(changes.narrowed & links.keys())
        holders = {key: unfound.holders[folder.path] | had_all for key, folder in self.folders.items()}
        macros = self._macros(built, unfound, consumers)
        for key, names in changes.macros.items():
            macros[key] = {**macros[key], **dict.fromkeys(names & self._tested, CHANGED)}
        of_headers = header_macros(macros, consumers)

        targets = {}
        for key, each in changes.old_links.items():
            own = listed.get(key, Listed())
            searched = {folder for folder, mask in holders.items() if mask & consumers.bits.get(key, 0)}
            passed_on = {folder for folder, mask in holders.items() if not consumers.of.get(key, 0) & ~mask}
            given = {path for path in files[key] & configured.keys() if is_unit(path)}
            uses = each.interface | passed_on if each.type == INTERFACE_LIBRARY else each.compile | searched
            targets[key] = Target(
                name=each.name,
                sources={path for path in own.compiled if key in configured.get(path, [key])} | given,
                files=files[key],
                private=own.private - configured.keys(),
                public=own.public & files[key],
                internal=files[key] & internal,
                faked=faked.get(key, set()),
                uses=uses,
                # A program passes nothing on, so whoever includes its header is at fault for that alone.
                headers_use=uses if each.type in CANNOT_BE_LINKED else each.interface | passed_on,
                passes_on=each.interface,
                macros=macros.get(key, {}),
                header_macros=of_headers.get(key, {}),
                may_use=each.possible,
                may_use_anything=not each.are_known,
                may_pass_on=True,
            )
        for key, folder in self.folders.items():
            targets[key] = Target(name_of_folder(folder, links, self._tree.root))
        redirected = redirected_lines(self._view, _inside(changes.new_folders, self._tree.root))
        return Configuration(name, targets, named.owners, named.unsure, lines_off=redirected)

    def _note_search_folders(self, listed: Mapping[Key, Listed], passed: Mapping[str, list[Key]]) -> None:
        # To search the root says nothing of which headers are a target's.
        self.search_folders.update({key: set(each.own_folders) - {""} for key, each in listed.items()})
        for folder, keys in passed.items():
            for key in keys:
                self.search_folders.setdefault(key, set()).update(_inside([folder], self._tree.root) - {""})

    def _folders_of_header_libraries(self, links: Mapping[Key, Links]) -> dict[str, list[Key]]:
        """By full path, each with the INTERFACE libraries that pass it on."""
        libraries = {key for key, each in links.items() if each.type == INTERFACE_LIBRARY}
        passed = self._written.passed_folders if libraries else {}
        return {folder: sorted(keys & libraries) for folder, keys in passed.items() if keys & libraries}

    def _folders_of_unlinked(
        self, links: Mapping[Key, Links], listed: Mapping[Key, Listed], consumers: Consumers
    ) -> dict[str, list[Key]]:
        """By full path, each with the libraries that pass it on and that nothing links. The reply cannot show that."""
        unlinked = {key for key, each in links.items() if each.type not in CANNOT_BE_LINKED and not consumers.of[key]}
        passed = self._written.passed_folders if unlinked else {}

        def may_have(key: Key, folder: str) -> bool:
            return key not in listed or not listed[key].compiled or folder in listed[key].search

        return {
            folder: sorted(key for key in keys & unlinked if may_have(key, folder)) for folder, keys in passed.items()
        }

    def _macros(self, built: Mapping[Key, ReplyTarget], unfound: Unfound, consumers: Consumers) -> dict[Key, Macros]:
        is_apart = path_below(self._reply.source, self._reply.build) is None
        users = unfound.headers_in(self._reply.build) if self._tested and is_apart else {}
        of_header = {header: macros_in(self._tree.snapshot.read_text(header)) for header in users}
        macros = {}
        for key, target in built.items():
            headers = [of_header[header] for header, mask in users.items() if mask & consumers.bits.get(key, 0)]
            macros[key] = target_macros(target.macros, self._switches, headers, self._tested)
            if "__cplusplus" in self._tested:
                macros[key] = {**macros[key], **language_macros(target.languages)}
        return macros

    @cached_property
    def _tested(self) -> set[str]:
        """A build may have a macro for each of thousands of targets, and few that an include depends on."""
        return macros_tested(self._view)

    @cached_property
    def _switches(self) -> set[str]:
        everywhere = [target.macros for targets in self._reply.configurations.values() for target in targets.values()]
        return switches_among(self._written.macros.union(*everywhere))

    def _listed(self, target: ReplyTarget, built: Mapping[Key, ReplyTarget], changes: Changes) -> Listed:
        donors = self._written.donors.get(target.name, set()) & built.keys()
        reused = set().union(*(built[donor].precompiled & built[donor].listed for donor in donors))
        # A library that compiles nothing is only the wrapping of its OBJECT libraries.
        wrappings = built.values() if target.type == OBJECT_LIBRARY else ()
        wrapped = [each for each in wrappings if target.name in each.objects and not each.languages]
        shared = {path for each in wrapped for path in each.listed - each.inherited if is_header(path)}
        templates = self._templates_of(target)
        gained = self._own_paths(changes.gained.get(target.name, ()))
        lost = self._own_paths(changes.lost.get(target.name, ()))
        return Listed(
            own=(self._own_paths((target.listed - target.inherited) | reused | shared) - gained) | lost | templates,
            inherited=self._own_paths(target.inherited),
            compiled=(self._own_paths(command["file"] for command in target.commands) - gained) | templates,
            private=self._own_paths(target.private) - gained,
            public=self._own_paths(target.exported),
            search=target.search,
            is_program=target.type in CANNOT_BE_LINKED,
            own_folders=_inside([folder for folder, by_link in target.search.items() if not by_link], self._tree.root),
        )

    def _templates_of(self, target: ReplyTarget) -> set[str]:
        """Those from which the build makes its sources. Of several with one name, those in its own folder."""
        templates: set[str] = set()
        for source in [each for each in target.listed if self._own_path(each) is None or each in target.generated]:
            paths = self._templates.get(os.path.basename(source), [])
            templates.update(
                each for each in paths if len(paths) == 1 or path_below(self._tree.full_path(each), target.folder)
            )
        return templates

    @cached_property
    def _templates(self) -> dict[str, list[str]]:
        """By the name of the source that the build makes of each."""
        templates = defaultdict(list)
        for path in self._tree.files:
            made = without_ending(path)
            if path.endswith(TEMPLATE_ENDINGS) and is_unit(made) and made not in self._tree.files:
                templates[name_of(made)].append(path)
            elif path.endswith(GRAMMAR_ENDINGS):
                for ending in _ENDINGS_FROM_GRAMMARS:
                    templates[name_of(made) + ending].append(path)
        return dict(templates)

    def _named(
        self,
        unfound: Unfound,
        built: Mapping[Key, ReplyTarget],
        links: Mapping[Key, Links],
        owners: Mapping[str, Owners],
    ) -> _Named:
        named = _Named({}, set())
        made = self._made_headers(built)
        for path, spelling, is_unsure, with_header in unfound.includes(made.keys()):
            keys: set[Key] = set()
            for folder in with_header:
                header = os.path.normpath(os.path.join(folder, spelling))
                of_header = owners.get(self._own_path(header) or "", ())
                # A link to a target that keeps its folder to itself does not find the header.
                keepers = [key for key in of_header if unfound.is_kept_by(key, folder)]
                keys.update(made.get(header) or set(of_header).difference(keepers) or [folder_key(folder)])
                keys.update(unfound.header_only_forms(made.get(header, ()), folder, links))
                if folder_key(folder) in keys and folder_key(folder) not in self.folders:
                    self.folders[folder_key(folder)] = Folder(
                        folder, unfound.providers(folder, spelling, links), keepers
                    )
            named.owners[path, spelling] = tuple(sorted(keys))
            if is_unsure:
                named.unsure.add((path, spelling))
        return named

    def _made_headers(self, built: Mapping[Key, ReplyTarget]) -> dict[str, set[Key]]:
        """By full path, the owners of those that are listed and are not the project's. Some are yet to be made."""
        owners: dict[str, set[Key]] = defaultdict(set)
        for key, target in built.items():
            for path in target.listed - target.inherited:
                if is_header(path) and self._own_path(path) not in self._view.graph.ids:
                    owners[path].add(key)
                elif is_unit(path) and path in target.generated:
                    owners[f"{without_ending(path)}.h"].add(key)
        return dict(owners)

    def _own_paths(self, full_paths: Iterable[str]) -> set[str]:
        return set(filter(None, map(self._own_path, full_paths)))

    def _find_own_path(self, full_path: str) -> str | None:
        # A listed file has no link on its way, so the disk need not be asked.
        tree = self._tree
        return tree.real(path_below(full_path, tree.root) or "") or tree.real(tree.relative(full_path) or "")


# Headers that no target owns.


def _ownerless_headers(view: View, owners: Collection[str], reply: Reply, tree: Tree) -> list[int]:
    """Those that some target pulls in, by path. What the build generates is left out."""
    owned = {view.graph.ids[path] for path in owners if path in view.graph.ids}
    shared = set(view.files) - owned
    reached = walks.reach(view.targets, walks.step(view.targets, owned) & shared, shared)
    if path_below(reply.source, reply.build) is None and (folder := path_below(reply.build, tree.root)):
        reached = {file for file in reached if not view.paths[file].startswith(f"{folder}/")}
    return sorted(reached, key=view.paths.__getitem__)


def _ownerless_unknowns(view: View, headers: Collection[int], guess: Mapping[str, list[str]]) -> Iterator[Unknown]:
    shown: dict[str, list[str]] = {}
    for name, patterns in guess.items():
        if len(inline_toml({**shown, name: patterns})) <= _MAX_GUESS_WIDTH:
            shown[name] = patterns
    message = (
        f"no target owns {plural(len(headers), 'included header')}, so any target may include them. List them in CMake"
    )
    message += (
        f", or check this guess: owners = {inline_toml(dict(sorted(shown.items())))}."
        if shown
        else ", or set `owners`."
    )
    if len(shown) < len(guess):
        message += " `incguard init --output -` prints a guess at the whole table."
    return (Unknown(Cause.OWNERLESS, view.paths[header], detail=message) for header in headers)
