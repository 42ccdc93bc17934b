from playwright.sync_api import expect


def test_matches_appear_while_a_pattern_is_typed(visit, demo):
    page = visit(demo, "/settings/?sort=command")
    expect(page.locator("#rule-matches")).to_contain_text("Type a pattern")
    page.fill("#rule_pattern", "test")
    expect(page.locator(".rule-match").first).to_contain_text("test")
