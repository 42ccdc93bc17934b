"""Parsing the output of grep and test runners."""

import pytest

from sessions_app.analysis import outputs


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ("FAILED t.py::a - boom\n=== 1 failed, 11 passed, 2 skipped in 1s ===", (11, 1, 2, ["t.py::a"])),
        ("FAIL: test_a (t.T)\nRan 3 tests in 0.1s\n\nFAILED (failures=1)", (2, 1, 0, ["test_a (t.T)"])),
        ("Test Suites: 1 passed, 1 total\nTests:       4 passed, 4 total", (4, 0, 0, [])),
        ("test result: ok. 7 passed; 0 failed; 1 ignored", (7, 0, 1, [])),
        ("# pass 5\n# fail 0", (5, 0, 0, [])),
        ("--- PASS: TestA\n--- FAIL: TestB", (1, 1, 0, ["TestB"])),
        ("nothing to see", None),
    ],
)
def test_test_output_is_counted(output, expected):
    assert outputs.parse_test_counts(output) == expected


def test_coloured_hits_of_grep_are_found():
    path, colon, line = (
        f"\x1b[{colour}m\x1b[K{text}\x1b[m\x1b[K" for colour, text in ((35, "a.py"), (36, ":"), (32, 3))
    )
    assert outputs.parse_grep_matches(f"{path}{colon}{line}{colon}total") == [("a.py", 3, "total")]


def test_only_test_runners_are_in_a_tally():
    output = "Found 4 errors in 1 file (checked 2 source files)\n3 passed in 0.10s\n 2 pass\n 0 fail"
    assert outputs.parse_test_counts(output) == (5, 0, 0, [])
