"""What a reader sees and does on a page that scrolls."""


def top_of(locator):
    return round(locator.bounding_box()["y"])


def wait_until_at(locator, top):
    """Wait until the element is this many pixels below the top of the window."""
    locator.evaluate(
        """(element, top) => new Promise((resolve, reject) => {
          const deadline = Date.now() + 15000;
          (function check() {
            const now = element.getBoundingClientRect().top;
            if (Math.abs(now - top) <= 2) resolve();
            else if (Date.now() > deadline) reject(new Error(`at ${now}, not at ${top}`));
            else requestAnimationFrame(check);
          })();
        })""",
        top,
    )


def scroll_to(page, locator):
    """Scroll down through the windows of rows until the element is loaded, and put it in the middle of the view."""
    while not locator.count():
        window_count = page.locator(".window").count()
        page.locator("#view").evaluate("view => view.scrollTop = view.scrollHeight")
        page.locator(".window").nth(window_count).wait_for(state="attached")
    locator.evaluate("element => element.scrollIntoView({block: 'center'})")


def row(page, text):
    return page.locator("#view [data-row]", has_text=text)
