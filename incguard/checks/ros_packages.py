"""ros-packages: a package may include only the packages that its package.xml depends on."""

from __future__ import annotations

from incguard.checks.targets import rule_about_targets
from incguard.declared.ros import read_build

RULE = rule_about_targets(
    lambda project, view, _options: read_build(project, view),
    summary="A ROS package may include only the packages that its package.xml depends on.",
    options={},
    direct=True,
    example='allow = { planner = ["costmap"] }',
)
