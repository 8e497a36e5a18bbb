"""One model a command. It gives the flags, the keys of `nuggetjudge.toml` and the keywords.

Every module here loads for `--help`, so none may import a heavy library.
"""
