"""Speed as ratios within one run, and agreement with the compiler. See docs/performance.md."""
