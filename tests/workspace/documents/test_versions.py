from dshviz.workspace.documents.versions import diff_between


def test_a_small_change_to_a_very_long_document_has_a_small_diff():
    old = "".join(f"- {number}\n" for number in range(50_000))
    diff = diff_between(old, old.replace("- 25000\n", "- changed\n"))
    assert diff.split("\n")[3:7] == [" - 24999", "-- 25000", "+- changed", " - 25001"]
    assert diff.count("\n") == 8
