"""Small graphs in the stored format, for facts that no real input gives on demand."""

import json


def save_graph(box, files, includes=(), name="g.json", **top):
    """A path that starts with a capital is name-only. `files` may give each path more fields."""
    fields = files if isinstance(files, dict) else {path: {} for path in files}
    records = [
        {"path": path, "kind": "name-only" if path[0].isupper() else "project", **more} for path, more in fields.items()
    ]
    edges = [dict(zip(("from", "to", "evidence", "line", "contexts"), include)) for include in includes]
    box.write({name: json.dumps({"version": 1, "files": records, "includes": edges, **top})})
    return name
