import pytest

from tests.support.peers import SERVE
from tests.support.pushing import Laptop


@pytest.fixture
def laptop(hub):
    """The machine of member1, who pushes to a real hub process."""
    with hub.app.server(*SERVE) as url:
        yield Laptop(hub.add("member1"), url)


@pytest.fixture
def admin(hub):
    return hub.add("admin1")


@pytest.fixture
def owner(hub, admin):
    return hub.add("member1")


@pytest.fixture
def teammate(hub, admin):
    return hub.add("member2")
