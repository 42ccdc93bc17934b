"""How paths are shown, and when two paths name the same file."""

import pytest

from sessions_app.lib.file_identity import file_key
from sessions_app.lib.paths import relative_to


@pytest.mark.parametrize(
    ("path", "cwd", "shown"),
    [
        ("src/../cart.py", "/srv/shop", "cart.py"),
        ("../lib/tax.py", "/srv/shop", "/srv/lib/tax.py"),
        ("/srv/shop/../lib/tax.py", "/srv/shop", "/srv/lib/tax.py"),
        ("c:/users/bo/shop/src/../Cart.py", "C:\\Users\\Bo\\Shop", "Cart.py"),
        ("/c/Users/Bo/Shop/src/a.py", "C:\\Users\\Bo\\Shop", "src/a.py"),
        ("C:\\Shop\\a.py", "\\\\?\\C:\\Shop", "a.py"),
    ],
)
def test_a_path_is_shown_resolved(path, cwd, shown):
    assert relative_to(path, cwd) == shown


def test_letter_case_matters_except_on_windows():
    assert file_key("SRC\\Cart.py", "C:\\Shop") == file_key("c:/shop/src/cart.py")
    assert file_key("Cart.py", "/srv") != file_key("cart.py", "/srv")
