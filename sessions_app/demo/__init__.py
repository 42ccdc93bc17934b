"""Made-up sessions, for `dshviz demo`, the tests and the benchmarks."""
