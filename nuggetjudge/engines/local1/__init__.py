"""The first local judge, frozen: benchmarks and heads made with it rely on its verdicts."""
