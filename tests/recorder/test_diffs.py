from sessions_app.recorder.diffs import change_from_texts


def test_three_lines_of_context_stay_around_each_change():
    old = [str(number) for number in range(20)]
    new = [{"5": "five", "15": "fifteen"}.get(line, line) for line in old]
    change = change_from_texts("a.txt", "\n".join(old), "\n".join(new))
    assert change.diff.replace("\n", "|") == "@@| 2| 3| 4|-5|+five| 6| 7| 8|@@| 12| 13| 14|-15|+fifteen| 16| 17| 18"
    assert (change.count("+"), change.count("-")) == (2, 2)
