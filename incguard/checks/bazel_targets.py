"""bazel-targets: a target may include only its own files, and the headers of its direct dependencies."""

from __future__ import annotations

from incguard.checks.targets import rule_about_targets
from incguard.declared.bazel.build import full_label, query_input, read_build
from incguard.policy.options import Option

RULE = rule_about_targets(
    lambda project, view, options: read_build(project, view, options["query"]),
    summary="A Bazel target may include only its own files, and the headers of its direct dependencies.",
    options={"query": Option("text", "A file of `bazel query --output=streamed_jsonproto`, in place of BUILD files.")},
    direct=True,
    full_name=full_label,
    example='allow = { "//app:main" = ["//log"] }',
    build_input=lambda project, options: query_input(project, options["query"]),
)
