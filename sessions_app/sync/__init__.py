"""Pull sessions from peers. A peer is another machine that runs dshviz and that the user has added."""
