import json
from itertools import pairwise

import pytest

from tests.support.exports import exported


@pytest.fixture
def slices(app, cart_session):
    return [event for event in json.loads(exported(app, "trace"))["traceEvents"] if event["ph"] == "X"]


@pytest.fixture
def slices_by_subject(slices):
    return {event["args"].get("subject"): event for event in slices}


def test_slices_never_overlap_on_a_thread(slices):
    for earlier, later in pairwise(sorted(slices, key=lambda event: (event["tid"], event["ts"], event["dur"]))):
        assert earlier["tid"] != later["tid"] or earlier["ts"] + earlier["dur"] <= later["ts"]


def test_parallel_calls_get_a_thread_each(slices_by_subject):
    assert slices_by_subject["pytest"]["tid"] != slices_by_subject["ls"]["tid"]


def test_durations_are_in_microseconds(app, slices_by_subject):
    assert slices_by_subject["pytest"]["dur"] == app.of("s1", "tools")[0]["duration_ms"] * 1000
