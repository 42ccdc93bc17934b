"""The pages of one session.

Each view has a module with a `context` function, which loads everything that its template shows. `pages.py` lists the
views. `frame.py` holds what they share, and `parts.py` answers the requests that a page makes after it has loaded.
"""
