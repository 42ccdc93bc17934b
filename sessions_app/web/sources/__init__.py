"""The Sources page: folders, files and other machines."""
