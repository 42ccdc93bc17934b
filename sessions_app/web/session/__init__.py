"""One session: its frame, the views inside it, and the parts that those fetch later."""
