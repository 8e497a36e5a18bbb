"""Lend a solver the workers of a dask.distributed cluster. All decisions stay with the caller."""
