"""The made-up documents and discussions that `dshviz demo` shows."""
