"""Small graphs in the stored format, for facts that no real input gives on demand."""

import json

INCLUDE_FIELDS = ("from", "to", "evidence", "line", "contexts")


def save_graph(box, files, includes=(), name="g.json", **top):
    """A path that starts with a capital is name-only. `files` may be a dict that gives each path more fields.

    An include is a tuple of the first few INCLUDE_FIELDS.
    """
    if not isinstance(files, dict):
        files = {path: {} for path in files}
    graph = {
        "version": 1,
        "files": [{"path": path, "kind": _kind_of(path), **fields} for path, fields in files.items()],
        "includes": [dict(zip(INCLUDE_FIELDS, include)) for include in includes],
        **top,
    }
    box.write({name: json.dumps(graph)})
    return name


def _kind_of(path):
    if path[0].isupper():
        return "name-only"
    return "project"
