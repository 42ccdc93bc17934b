"""The type checkers, linters and bundlers of JavaScript and TypeScript."""

from sessions_app.analysis.audit.kinds import Check
from sessions_app.analysis.audit.summaries.rows import (
    DURATION,
    FAILED,
    MARK,
    N_FAILED,
    PASSED,
    Role,
    Sign,
    Tool,
    diagnostic,
    failure,
)

# A path may hold spaces and brackets, but no colon, which would make the line a hit of grep.
_TS_PLACE = r"(?:[A-Za-z]:)?(?!//)[^\s:+*\"'`#][^\n:\"'`]*(?:\(\d+,\d+\): |:\d+:\d+ - )"
_TS_WHERE = r"(?:\d+ files\.|the same file, starting at: .*|\S+:\d+)"
_TS_FOUND_IN_CHINESE = rf"(?:在.{{1,40}}中)?(?:找到|发现|發現) {N_FAILED} [个個](?:错误|錯誤)"
_PROBLEMS = rf"{MARK}\d+ problems? \({N_FAILED} errors?, \d+ warnings?\)$"
_PROBLEMS_CLUE = " problem (| problems ("
_STYLELINT_MARK = "  ✖  "
_BIOME_CLUE = "No fixes applied|. Fixed "
_CHECKED = r"Checked \d+ files?"

TOOLS = [
    Tool(
        "tsc",
        Check.TYPES,
        diagnostic("error TS", rf"(?:{_TS_PLACE})?error TS\d+: "),
        Sign("Found ", rf"Found {N_FAILED} errors? in {_TS_WHERE}$"),
        Sign("个错误|個錯誤", _TS_FOUND_IN_CHINESE, weak=True),
        failure("Errors  Files", r"Errors  Files\n +\d+  \S+:\d+$"),
    ),
    Tool(
        "svelte-check",
        Check.TYPES,
        Sign("svelte-check found", rf"svelte-check found {N_FAILED} errors? and \d+ warnings?"),
        Sign(" COMPLETED ", rf"\d+ COMPLETED \d+ FILES {N_FAILED} ERRORS "),
    ),
    Tool("astro check", Check.TYPES, Sign("Result (", rf"Result \(\d+ files?\):\n- {N_FAILED} errors?$")),
    Tool(
        "deno check",
        Check.TYPES,
        failure("Type checking failed", r"error: Type checking failed\.$"),
        diagnostic(" [ERROR]: ", r"(?:error: )?TS\d+ \[ERROR\]: "),
    ),
    Tool(
        "eslint",
        Check.LINT,
        Sign(_PROBLEMS_CLUE, _PROBLEMS, unless=(_STYLELINT_MARK,)),
        failure("too many warnings", r"ESLint found too many warnings \(maximum: \d+\)"),
        failure("Oops! Something went wrong", r"Oops! Something went wrong! :\(\n\nESLint: \d"),
        Sign("No ESLint warnings", r"[✔√] No ESLint warnings or errors$", PASSED),
        diagnostic("  error  |  Error: ", r" *\d+:\d+  +(?:error  |Error: ) *\S"),
    ),
    Tool("stylelint", Check.LINT, Sign(_STYLELINT_MARK, _PROBLEMS)),
    Tool(
        "biome",
        Check.LINT,
        Sign(
            _BIOME_CLUE,
            rf"Checked [1-9]\d* files? in {DURATION}\. (?:No fixes applied|Fixed \d+ files?)\.$",
            PASSED,
            Role.PART,
        ),
        Sign(_BIOME_CLUE, rf"Found {N_FAILED} errors?\.$"),
        failure("were emitted while", r" *[×✖] Some (?:errors|warnings) were emitted while "),
    ),
    Tool(
        "oxlint",
        Check.LINT,
        Sign(" warning and | warnings and ", rf"Found \d+ warnings? and {N_FAILED} errors?\.$"),
        failure("maximum number of warnings", r"Exceeded maximum number of warnings\. Found \d+"),
    ),
    Tool(
        "prettier",
        Check.LINT,
        Sign("Prettier code style", r"All matched files use Prettier code style!$", PASSED),
        Sign("Code style issues", r"\[warn\] Code style issues found in (?:\d+ files|the above file)", FAILED),
    ),
    Tool("deno lint", Check.LINT, Sign("Checked ", rf"Found {N_FAILED} problems?(?: \(.*\))?\n{_CHECKED}$")),
    Tool("deno fmt", Check.LINT, Sign("not formatted", rf"error: Found {N_FAILED} not formatted files? in \d+")),
    Tool("markdownlint", Check.LINT, Sign("Linting: ", rf"Summary: {N_FAILED} error\(s\)$")),
    Tool(
        "vite build",
        Check.BUILD,
        Sign("built in ", rf"{MARK}built in \d[\d.m ]*s$", PASSED),
        failure("Build failed in", r"[✗x×] Build failed in \d"),
        failure("error during build:", r"error during build:$"),
    ),
    Tool(
        "next build",
        Check.BUILD,
        # "Compiled successfully" comes before the type check and the prerendering, which may still fail.
        Sign("Route (", r"Route \((?:app|pages)\)(?: +\w.*)?\n[┌─] ", PASSED),
        Sign("(Static)|(Dynamic)", r"[○ƒλ] +\((?:Static|Dynamic)\) +(?:prerendered|server-rendered) ", PASSED),
        Sign("Compiled successfully", r" ?[✓√] Compiled successfully", PASSED, Role.HINT, weak=True),
        failure("Failed to compile.", r"Failed to compile\.$", weak=True),
        failure("> Build ", r"> Build (?:failed because of \w+ errors|error occurred)$"),
        failure("worker exited with code", r" ?(?:⨯ )?Next\.js build worker exited with code: [1-9]"),
    ),
    Tool(
        "webpack",
        Check.BUILD,
        Sign("webpack ", r"(?:\S+ \()?webpack \d[\d.]*\)? compiled (?:successfully|with \d+ warnings?) in \d", PASSED),
        Sign("webpack ", rf"(?:\S+ \()?webpack \d[\d.]*\)? compiled with {N_FAILED} errors?"),
    ),
    Tool(
        "esbuild",
        Check.BUILD,
        Sign("⚡ Done in", r"⚡ Done in \d+ms$", PASSED, Role.PART),
        diagnostic("[ERROR] ", r"[✘X] \[ERROR\] \S", weak=True),
    ),
    Tool(
        "tsup",
        Check.BUILD,
        Sign("Build success in", r"(?:CJS|ESM|IIFE|DTS) \S+ Build success in \d+ms$", PASSED),
        failure("Build failed|Build error", r"(?:CJS|ESM|IIFE|DTS) Build (?:failed|error)$"),
    ),
    Tool("tsdown", Check.BUILD, Sign("Build complete in", r"[✔√] (?:\[\S+\] )?Build complete in \d+ms$", PASSED)),
    Tool("bun build", Check.BUILD, Sign("Bundled ", r" *Bundled \d+ modules? in \d+ms$", PASSED)),
    Tool("rollup", Check.BUILD, Sign("created ", rf"created \S.* in {DURATION}$", PASSED, weak=True)),
    Tool(
        "vue-cli-service build",
        Check.BUILD,
        Sign("DONE  Build complete", r" ?DONE  Build complete\.", PASSED),
    ),
]
