"""How quickly the workspace opens a document, and shows an answer while it streams."""

import random
import shutil
import statistics
import time
from pathlib import Path
from urllib.request import urlopen

from playwright.sync_api import Page

from benchmarks.bench import REQUEST_COUNT, Bench, print_row, print_table, require
from benchmarks.browser import VIEWPORT, chromium, time_until_visible
from benchmarks.programs import Server
from benchmarks.workloads.material import random_prose, random_tool_call
from tests.support.mock_model import MockModel, write_config

GOAL_BY_LENGTH = {50_000: "200 ms", 500_000: ""}
# The mock streams "word1" to "word30". This notes the time of the first frame that has each of them.
WATCH_WORDS = """() => {
  window.shownAt = {};
  const look = () => {
    for (const word of document.querySelector("#work")?.textContent.match(/word\\d+/g) ?? []) {
      window.shownAt[word] ??= Date.now();
    }
    requestAnimationFrame(look);
  };
  look();
}"""


def workspace(bench: Bench) -> None:
    home = bench.folder / "workspace"
    shutil.rmtree(home, ignore_errors=True)
    folder = home / "documents"
    folder.mkdir(parents=True)
    program = bench.dshviz(home)
    program.reset()
    program.serve_arguments = ["discuss", str(folder), "--no-browser", "--no-watch"]
    rng = random.Random(bench.seed)
    with MockModel() as model:
        write_config(home / ".codex", model.url)
        with program.serve() as server:
            _time_opening(server, folder, rng, bench.runs)
            if shutil.which("codex"):
                _time_streaming(server, model, _write_document(folder, rng, 50_000))
            else:
                print("\nStreaming was not timed, because Codex is not on the PATH.")


def _time_opening(server: Server, folder: Path, rng: random.Random, runs: int) -> None:
    """Each opening gets a new file, because the server keeps the last few documents that it has rendered."""
    print_table("Opening a document", "Characters", "Request", "In Chromium", "With an empty cache", "Goal")
    with chromium() as browser:
        for length, goal in GOAL_BY_LENGTH.items():
            requests = [_time_request(server, _write_document(folder, rng, length)) for _ in range(REQUEST_COUNT)]
            cached, uncached = [], []
            for _ in range(runs):
                with browser.new_context(viewport=VIEWPORT) as context:
                    page = context.new_page()
                    uncached.append(_time_page(page, server, _write_document(folder, rng, length)))
                    cached.append(_time_page(page, server, _write_document(folder, rng, length)))
            medians = (f"{statistics.median(times):.0f} ms" for times in (requests, cached, uncached))
            print_row(f"{length:,}", *medians, goal)


def _time_page(page: Page, server: Server, path: str) -> float:
    milliseconds = time_until_visible(page, server, path, "#document-preview [data-at]")
    page.wait_for_load_state()  # the rest of this page must not slow the next one
    return milliseconds


def _time_request(server: Server, path: str) -> float:
    """Return the milliseconds until the whole page has arrived. The file's address redirects to that page."""
    started_at = time.perf_counter()
    with urlopen(f"http://127.0.0.1:{server.port}{path}") as response:
        require(b"data-at" in response.read(), "the page shows the document")
    return (time.perf_counter() - started_at) * 1000


def _time_streaming(server: Server, model: MockModel, path: str) -> None:
    with chromium() as browser:
        page = browser.new_page(viewport=VIEWPORT)
        page.goto(f"http://127.0.0.1:{server.port}{path}")
        page.click("#rail summary")
        page.click("[data-ask=document]")
        page.fill("#first-question [name=question]", "mock:reply Ready.")
        page.get_by_role("button", name="Ask Codex").click()
        # The follow-up is timed, because a first question also has to load the discussion's page.
        page.get_by_role("link", name="Story").wait_for()
        page.fill("#next-question [name=question]", "mock:slow 10")
        page.evaluate(WATCH_WORDS)
        page.get_by_role("button", name="Follow up").click()
        page.wait_for_function("() => window.shownAt.word30")
        shown_at = page.evaluate("() => window.shownAt")
    delays = [shown - model.streamed_at[word] * 1000 for word, shown in shown_at.items()]
    require(len(delays) == 30 and min(delays) > 0, "each word was seen after it was sent")
    print_table("Streaming an answer", "Delay", "Median", "Longest", "Goal")
    figures = (f"{delay:.0f} ms" for delay in (statistics.median(delays), max(delays)))
    print_row("From the model to the page, for 30 words", *figures, "300 ms")


def _write_document(folder: Path, rng: random.Random, length: int) -> str:
    """Write a new document of this many characters, and return the address that the file tree gives it."""
    text = ""
    while len(text) < length:
        text += _section(rng, is_chinese=rng.random() < 0.5)
    name = f"{len(list(folder.iterdir()))}.md"
    (folder / name).write_bytes(text[:length].encode())
    return f"/workspace/folders/1/file/?path={name}"


def _section(rng: random.Random, *, is_chinese: bool) -> str:
    def prose(sentences: int) -> str:
        return random_prose(rng, sentences, is_chinese)

    items = "\n".join(f"- **{prose(1)[:12].strip()}** {prose(1)}" for _ in range(4))
    table = "| Name | Note |\n|---|---|\n" + "\n".join(f"| `row{number}` | {prose(1)} |" for number in range(3))
    code = f"~~~~python\n{random_tool_call(rng).output[:400]}\n~~~~"
    return "\n\n".join([f"## {prose(1)[:30]}", prose(5), items, prose(4), rng.choice([table, code]), ""])
