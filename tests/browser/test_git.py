from playwright.sync_api import expect

from sessions_app.demo.stories import coupons


def test_a_hash_leads_to_its_session_and_to_the_command_that_resumes_it(visit, demo):
    page = visit(demo, "/")
    page.get_by_label("Search everything").fill("b41d7e3" + "0" * 33)
    page.keyboard.press("Enter")
    page.get_by_role("link", name="Accept coupons on their last day").click()
    page.get_by_label("Resume in a terminal").click()
    page.get_by_role("button", name="Copy the command").click()
    expect(page.locator("#toast")).to_have_text("Copied")
    command = page.evaluate("navigator.clipboard.readText()")
    assert command == f"cd {coupons.WORKTREE} && dsh --profile headless --session-id demo-coupons -"
