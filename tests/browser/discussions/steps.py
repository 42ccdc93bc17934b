"""What a user does on the workspace's pages."""

from playwright.sync_api import expect

from tests.support.document_pane import select_text

SELECT_IN = """(element, text) => {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  while (walker.nextNode() && !walker.currentNode.data.includes(text));
  const [node, start] = [walker.currentNode, walker.currentNode.data.indexOf(text)];
  getSelection().setBaseAndExtent(node, start, node, start + text.length);
}"""


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def link(scope, name):
    return scope.get_by_role("link", name=name, exact=True)


def answer(page):
    return page.locator("#node .answer")


def tree_node(page, question):
    return page.locator("#tree-nodes > a", has_text=question)


def use_selection(page, tool):
    button(page.locator("#selection-tools"), tool).click()


def select_in_answer(page, text):
    answer(page).evaluate(SELECT_IN, text)


def ask_about(page, passage, question):
    select_text(page, passage)
    use_selection(page, "Ask")
    page.fill("#first-question [name=question]", question)
    button(page, "Ask Codex").click()
    expect(page.locator("#node .question-text")).to_have_text(question)


def follow_up(page, question):
    page.fill("#next-question [name=question]", question)
    page.press("#next-question [name=question]", "ControlOrMeta+Enter")
    expect(page.locator("#node .question-text")).to_have_text(question)
