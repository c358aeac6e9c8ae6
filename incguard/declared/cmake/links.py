"""Which targets each one links, in one configuration: certainly, and perhaps."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from incguard.declared.cmake.written import INTERFACE, ORDER, PRIVATE, PUBLIC, Written, WrittenLink
from incguard.declared.targets import Key, bits_by_key, closures
from incguard.readers.cmake import graphviz
from incguard.readers.cmake.reply import Call, ReplyTarget

INTERFACE_LIBRARY = "INTERFACE_LIBRARY"
OBJECT_LIBRARY = "OBJECT_LIBRARY"
CANNOT_BE_LINKED = {"EXECUTABLE": "a program", "MODULE_LIBRARY": "a module"}
_KEYWORDS = {graphviz.PUBLIC: PUBLIC, graphviz.PRIVATE: PRIVATE, graphviz.INTERFACE: INTERFACE}


@dataclass
class Links:
    """Those of one target."""

    name: str
    type: str
    is_imported: bool
    declared_at: Call | None = None
    compile: set[Key] = field(default_factory=set)  # PRIVATE and PUBLIC
    interface: set[Key] = field(default_factory=set)  # PUBLIC and INTERFACE
    possible: set[Key] = field(default_factory=set)
    are_known: bool = True
    ordered_after: set[Key] = field(default_factory=set)
    objects: set[Key] = field(default_factory=set)  # the OBJECT libraries that it is made of
    sources: set[str] = field(default_factory=set)  # those that it compiles
    is_pic: bool = False  # they are compiled with -fPIC
    calls: dict[Key, Call] = field(default_factory=dict)

    def add(self, used: Key, keyword: str) -> None:
        if keyword != INTERFACE:
            self.compile.add(used)
        if keyword != PRIVATE:
            self.interface.add(used)

    def has(self, used: Key, keyword: str) -> bool:
        return (keyword == INTERFACE or used in self.compile) and (keyword == PRIVATE or used in self.interface)

    def doubt(self, used: Key) -> None:
        self.compile.discard(used)
        self.interface.discard(used)
        self.possible.add(used)


def read_links(
    targets: Mapping[Key, ReplyTarget], graph: graphviz.LinkGraph | None, written: Written, is_one_of_many: bool
) -> dict[Key, Links]:
    """`graph` is for a reply that has no links. `is_one_of_many` if the build has other configurations."""
    links = {}
    for key, each in targets.items():
        calls = {used: call for used, call in (each.interface_links | each.compile_links).items() if call}
        links[key] = Links(each.name, each.type, each.is_imported, each.declared_at, calls=calls)
        links[key].compile.update(each.compile_links)
        links[key].interface.update(each.interface_links)
        links[key].ordered_after.update(each.ordered_after)
        links[key].objects.update(each.objects & targets.keys())
        links[key].sources.update(command["file"] for command in each.commands)
        links[key].is_pic = any({"-fPIC", "-fpic"}.intersection(command["arguments"]) for command in each.commands)
    if graph:
        _add_undrawn_targets(links, graph, written)
        _add_drawn_links(links, graph, targets)
        _correct_by_text(links, graph, written, is_one_of_many)
        if graph.is_outdated:
            _drop_removed_links(links, graph, targets, written)
        _add_unexplained(links, targets)
    for key in written.linked_objects.keys() & links.keys():
        links[key].objects |= written.linked_objects[key] & links.keys()
    for link in among(links, written.links):
        # Each target that takes this link on decides it anew.
        if "$<TARGET_PROPERTY:" in link.expression and link.keyword != PRIVATE:
            links[link.user].interface.discard(link.used)
            links[link.user].possible.add(link.used)
    return links


def add_links_written_since(links: Mapping[Key, Links], written: Written) -> None:
    """For a stale build. A link that anything can switch off may be an old one that is off, so it excuses nothing."""
    for link in among(links, written.links):
        is_always_made = link.is_sure and link.keyword != ORDER and not link.conditions and not link.expression
        if is_always_made and not links[link.user].has(link.used, link.keyword):
            links[link.user].possible.add(link.used)


def among(links: Mapping[Key, Links], written: Iterable[WrittenLink]) -> list[WrittenLink]:
    return [link for link in written if link.user in links and link.used in links]


def _add_undrawn_targets(links: dict[Key, Links], graph: graphviz.LinkGraph, written: Written) -> None:
    """The reply lacks imported and INTERFACE libraries, and the project's options for --graphviz can hide any."""
    for name in links.keys() - graph.types.keys():
        links[name].are_known = False
    declared = {name: commands for name, commands in written.libraries.items() if "ALIAS" not in commands[0].arguments}
    hidden = {name for name, commands in declared.items() if {INTERFACE, "IMPORTED"} & {*commands[0].arguments}}
    for name in sorted((graph.types.keys() | hidden) - links.keys()):
        command = declared[name][0] if name in declared else None
        is_own = command is not None and "IMPORTED" not in command.arguments
        call = Call(command.file, command.line) if command else None
        links[name] = Links(name, graph.types.get(name, INTERFACE_LIBRARY), not is_own, call)


def _add_drawn_links(links: dict[Key, Links], graph: graphviz.LinkGraph, built: Mapping[Key, ReplyTarget]) -> None:
    for user, used, style in graph.links:
        links[user].add(used, _KEYWORDS[style])
        if user not in built or style == graphviz.INTERFACE:
            continue
        if call := built[user].built_after.get(used):
            links[user].calls[used] = call
        if used in built[user].ordered_after:
            if style == graphviz.PUBLIC:
                links[user].doubt(used)
        elif _is_not_built_with(user, used, built):
            # It is another configuration's. Or it is an INTERFACE link that is written twice, and so drawn as PUBLIC.
            links[user].doubt(used)


def _is_not_built_with(user: Key, used: Key, built: Mapping[Key, ReplyTarget]) -> bool:
    """In a cycle of static libraries, CMake keeps only one direction."""
    if used not in built or INTERFACE_LIBRARY in (built[user].type, built[used].type):
        return False
    is_in_cycle = user in built[used].built_after or user in built[used].ordered_after
    return used not in built[user].built_after and not is_in_cycle


def _correct_by_text(
    links: dict[Key, Links], graph: graphviz.LinkGraph, written: Written, is_one_of_many: bool
) -> None:
    """The graph is of one configuration, draws some things as links that are none, and may leave links out."""
    styles = {(user, used): style for user, used, style in graph.links}
    by_pair: dict[tuple[Key, Key], list[WrittenLink]] = defaultdict(list)
    for link in among(links, written.links):
        by_pair[link.user, link.used].append(link)
    for (user, used), of_pair in by_pair.items():
        real = [link for link in of_pair if link.keyword != ORDER]
        orders = [link for link in of_pair if link.keyword == ORDER]
        style = styles.get((user, used))
        is_of_one_configuration = is_one_of_many and any(link.expression for link in real)
        may_be_false = style and (used in links[user].possible or any(_may_be_drawn_as(style, each) for each in orders))
        if user not in graph.types or used not in graph.types:
            links[user].possible.update([used] if real else [])
        elif is_of_one_configuration or may_be_false:
            links[user].doubt(used)
            _add_sure(links[user], real, orders)
        if style and orders:
            links[user].ordered_after.add(used)
    # Whoever gets an OBJECT library's objects by way of a link is drawn as linking it.
    handed_on = set().union(*written.linked_objects.values())
    for (user, used), style in styles.items():
        if style == graphviz.PUBLIC and used in handed_on and (user, used) not in by_pair:
            links[user].doubt(used)
    # Imported targets of one name in several folders are drawn as one.
    for name, commands in written.libraries.items():
        if name in links and links[name].is_imported and len({command.file for command in commands}) > 1:
            for used in set(links[name].interface):
                links[name].doubt(used)


def _may_be_drawn_as(style: str, order: WrittenLink) -> bool:
    return style == graphviz.PUBLIC or bool(order.expression)


def _add_sure(links: Links, real: Iterable[WrittenLink], orders: Iterable[WrittenLink]) -> None:
    """Those under no if(), or under the same as what was drawn in their place."""
    in_force = {(), *(link.conditions for link in orders)}
    for link in real:
        if link.is_sure and not link.expression and link.conditions in in_force:
            links.add(link.used, link.keyword)


def _drop_removed_links(
    links: dict[Key, Links], graph: graphviz.LinkGraph, built: Mapping[Key, ReplyTarget], written: Written
) -> None:
    """Those of an outdated graph that neither the newer reply nor the text has."""
    pairs = {(link.user, link.used) for link in written.links}
    for user, used, _ in graph.links:
        if user in built and (user, used) not in pairs and _is_not_built_with(user, used, built):
            links[user].possible.discard(used)


def _add_unexplained(links: dict[Key, Links], built: Mapping[Key, ReplyTarget]) -> None:
    """The reply says what a target is linked with in the end. If no drawn links lead there, hidden ones do."""
    bits = bits_by_key(links)
    reached = closures(bits, {key: each.compile | each.interface | each.possible for key, each in links.items()})
    for key, target in built.items():
        known = [used for used, call in target.built_after.items() if call and used in links]
        links[key].possible.update(used for used in known if not reached[key] & bits[used])
        links[key].possible.update(used for used in known if not links[used].are_known)
