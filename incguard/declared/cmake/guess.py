"""A guess at the `owners` of the headers that have none. It is for a person to start from, and never for a verdict."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from collections.abc import Set as AbstractSet

from incguard.declared.cmake.links import CANNOT_BE_LINKED, INTERFACE_LIBRARY, Links
from incguard.declared.cmake.written import Written
from incguard.declared.targets import Key, Owners, bits_by_key, closures
from incguard.graph import walks
from incguard.graph.endings import ending_of
from incguard.graph.names import ancestors, folder_of, name_of, without_ending
from incguard.graph.view import View
from incguard.policy.writing import any_of, literal_pattern


def guess_owners(
    view: View,
    headers: Collection[int],
    owners: Mapping[str, Owners],
    links: Mapping[Key, Links],
    search_folders: Mapping[Key, AbstractSet[str]],
    written: Written,
) -> dict[str, list[str]]:
    """Patterns by target, the one with most headers first. None takes a file that has, or gets, another owner."""
    guesser = _Guesser(view, set(headers), owners, links, search_folders)
    by_folder: dict[str, list[int]] = defaultdict(list)
    guessed: dict[str, Owners] = {}
    for header in headers:
        path = view.paths[header]
        # A helper function may be told of a header, and not hand it on to CMake.
        told = written.listing.get(name_of(path), set()) & links.keys()
        if len(told) == 1:
            guessed[path] = tuple(told)
        else:
            by_folder[folder_of(path)].append(header)
    for folder, of_folder in by_folder.items():
        groups = [[header] for header in of_folder] if guesser.is_mixed(folder) else [of_folder]
        for group in groups:
            if keys := guesser.owners_of(group):
                guessed.update(dict.fromkeys(map(view.paths.__getitem__, group), keys))
    return _as_patterns(guessed, owners)


class _Guesser:
    """It takes the target that most of a header's users can see, since any other would give needless findings."""

    def __init__(
        self,
        view: View,
        headers: AbstractSet[int],
        owners: Mapping[str, Owners],
        links: Mapping[Key, Links],
        search_folders: Mapping[Key, AbstractSet[str]],
    ) -> None:
        self._view = view
        self._headers = headers
        self._owners = owners
        self._links = links
        self._search_folders = search_folders
        self._twins: dict[Key, Owners] = {}
        self._files: dict[Key, set[str]] = defaultdict(set)
        self._in_folder: dict[str, Counter[Owners]] = defaultdict(Counter)
        for path, keys in owners.items():
            self._in_folder[folder_of(path)][keys] += 1
            for key in keys:
                self._files[key].add(path)
        # A library of headers often lists none.
        self._empty = [key for key, each in links.items() if each.type == INTERFACE_LIBRARY and not each.is_imported]
        self._empty = [key for key in self._empty if key not in self._files]
        self._bits = bits_by_key(links)
        brought = closures(self._bits, {key: each.interface for key, each in links.items()})
        self._seen = dict(self._bits)
        for key, each in links.items():
            for used in each.compile | (set() if each.compile else each.interface):
                self._seen[key] |= brought.get(used, 0)

    def is_mixed(self, folder: str) -> bool:
        return len(self._in_folder[folder]) > 1

    def owners_of(self, headers: list[int]) -> Owners:
        """They are of one folder."""
        view = self._view
        folder = folder_of(view.paths[headers[0]])
        includers = walks.step(view.includers, walks.reach(view.includers, headers, self._headers))
        users = Counter(key for file in includers for key in self._owners.get(view.paths[file], ()))
        included = {self._owners.get(view.paths[file], ()) for file in walks.step(view.targets, headers)} - {()}
        nearest = next(filter(None, map(self._in_folder.get, ancestors(folder))), Counter())
        neighbours = {key for keys in nearest for key in keys}
        searching = {key for key, folders in self._search_folders.items() if not folders.isdisjoint(ancestors(folder))}
        words = [without_ending(name_of(view.paths[headers[0]])), *folder.split("/")[:-1]]
        namesakes = {key for key in self._empty if any(key == word or key.endswith(f"_{word}") for word in words)}
        declared_near = {key for key in self._empty if self._is_declared_in(key, folder)}

        def seeing(key: Key) -> int:
            return sum(1 for user in users if self._seen[user] & self._mask_of(self._with_twins(key)))

        def is_plausible(key: Key) -> bool:
            """It uses the headers, has their name, or links all that they need."""
            return key in users or key in namesakes or all(self._seen[key] & self._mask_of(keys) for keys in included)

        def merit(key: Key) -> tuple[object, ...]:
            is_library = self._links[key].type not in CANNOT_BE_LINKED
            is_neighbour = key in neighbours and bool(self._in_folder[folder])
            nearness = key in namesakes, is_neighbour, is_library, key in searching, users[key]
            return seeing(key), *nearness, -len(key), key

        libraries = [key for key in searching | users.keys() if self._links[key].type not in CANNOT_BE_LINKED]
        candidates = {*neighbours, *namesakes, *declared_near, *(libraries or users)} & self._links.keys()
        candidates = set(filter(is_plausible, candidates))
        if not candidates:
            return ()
        best = max(candidates, key=merit)
        if self._links[best].type in CANNOT_BE_LINKED:
            is_nobodys = seeing(best) < len(users)
        else:
            # Such as a folder that all the tests share, with no library for it.
            is_nobodys = seeing(best) * 2 < len(users) and not self._in_folder[folder] and best not in namesakes
        return () if is_nobodys else self._with_twins(best)

    def _with_twins(self, key: Key) -> Owners:
        """Such as a static and a shared library of the same sources."""
        if key not in self._twins:
            files = self._files.get(key, ())
            shared = Counter(other for path in files for other in self._owners[path])
            self._twins[key] = tuple(sorted({key, *(other for other in shared if shared[other] * 2 > len(files))}))
        return self._twins[key]

    def _mask_of(self, keys: Owners) -> int:
        return sum(self._bits.get(key, 0) for key in keys)

    def _is_declared_in(self, key: Key, folder: str) -> bool:
        call = self._links[key].declared_at
        declared = folder_of(call.file.replace("\\", "/")) if call else ""
        return any(above and declared.endswith(f"/{above}") for above in ancestors(folder))


def _as_patterns(guessed: Mapping[str, Owners], known: Mapping[str, Owners]) -> dict[str, list[str]]:
    """The highest folder whose files all have the same owners, or else the headers of a folder, or else their names."""
    below: dict[str, set[Owners]] = defaultdict(set)
    by_ending: dict[tuple[str, str], set[Owners]] = defaultdict(set)
    for path, keys in {**known, **guessed}.items():
        by_ending[folder_of(path), ending_of(name_of(path))].add(keys)
        for folder in ancestors(folder_of(path))[:-1]:
            below[folder].add(keys)
    patterns: dict[Key, set[str]] = defaultdict(set)
    names: dict[tuple[Key, str], list[str]] = defaultdict(list)
    for path, keys in sorted(guessed.items()):
        folder = folder_of(path)
        whole = [each for each in ancestors(folder)[:-1] if below[each] == {keys}]
        for key in keys:
            if whole:
                patterns[key].add(_anchored(whole[-1]))
            elif "." in name_of(path) and by_ending[folder, ending_of(path)] == {keys}:
                patterns[key].add(f"{_anchored(folder)}*{path.removeprefix(without_ending(path))}")
            else:
                names[key, folder].append(literal_pattern(name_of(path)).replace(",", "[,]"))
    for (key, folder), of_folder in names.items():
        patterns[key].add(_anchored(folder) + any_of(of_folder))
    counts = Counter(key for keys in guessed.values() for key in keys)
    return {key: sorted(patterns[key]) for key in sorted(patterns, key=lambda key: (-counts[key], key))}


def _anchored(folder: str) -> str:
    return literal_pattern(folder) if folder else "/"
