"""From a graph and a policy to findings: exceptions, suppressions, the baseline and dead configuration."""
