"""The Settings page: rules and prices."""
