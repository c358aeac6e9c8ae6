"""The identities by which code hosts follow a finding from one run to the next."""

from __future__ import annotations

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence

from incguard.engine.result import Finding

_LENGTH = 32


def fingerprints(findings: Sequence[Finding]) -> Iterator[str]:
    """Unique within a report, and the same when lines move or other releases come and go."""
    times_seen: Counter[tuple[object, ...]] = Counter()
    for finding in findings:
        identity = _identity(finding)
        times_seen[identity] += 1
        text = ascii((identity, times_seen[identity]))
        yield hashlib.sha256(text.encode()).hexdigest()[:_LENGTH]


def _identity(finding: Finding) -> tuple[object, ...]:
    subject = finding.members
    if not subject:
        subject = (finding.path, finding.target or "")
    identity = (finding.rule, finding.type, *subject)
    if finding.site is None:
        return identity
    return finding.site, identity
