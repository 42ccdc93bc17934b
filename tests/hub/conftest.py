import pytest

from tests.support.peers import SERVE
from tests.support.pushing import Laptop


@pytest.fixture
def laptop(hub):
    """The machine of member1, who pushes to a real hub process."""
    with hub.app.server(*SERVE) as url:
        yield Laptop(hub.add("member1"), url)
