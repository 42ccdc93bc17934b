"""The address that open pages poll to learn whether there is something new."""
