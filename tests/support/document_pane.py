"""Use the workspace's document pane in a browser."""

SELECT_TEXT = """([first, last]) => {
  const nodes = [];
  const walker = document.createTreeWalker(document.querySelector("#document-preview"), NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) nodes.push(walker.currentNode);
  const start = nodes.find((node) => node.data.includes(first));
  const end = nodes.slice(nodes.indexOf(start)).find((node) => node.data.includes(last));
  getSelection().setBaseAndExtent(start, start.data.indexOf(first), end, end.data.indexOf(last) + last.length);
}"""
CALL_PANE = """async ([name, values]) => {
  const pane = await import(document.querySelector("script[src$='/document-pane.js']").src);
  return pane[name](...values);
}"""


def select_text(page, first, last=None):
    """Select in the preview, from the first place that shows `first` to the end of `last`."""
    page.evaluate(SELECT_TEXT, [first, last or first])


def call_pane(page, name, *arguments):
    """Call a function that document-pane.js exports."""
    return page.evaluate(CALL_PANE, [name, list(arguments)])


def switch_to(page, mode):
    page.click(f"[data-mode={mode}]")
    page.wait_for_selector(f"[data-mode={mode}][aria-current]")


def type_at_start(page, text):
    switch_to(page, "edit")
    page.keyboard.press("ControlOrMeta+Home")
    page.keyboard.type(text)


def highlighted(page, name):
    """Return the texts that one of the preview's highlights covers."""
    return page.evaluate("name => [...CSS.highlights.get(name)].map(String)", name)
