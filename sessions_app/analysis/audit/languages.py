"""The usual checking tools of each language, and the files that they check."""

from typing import NamedTuple

from sessions_app.analysis.audit.kinds import Check


class Language(NamedTuple):
    """Each field is a list, separated by commas."""

    extensions: str
    tests: str = ""
    types: str = ""
    lint: str = ""
    build: str = ""
    compiled: bool = False  # its tests cannot pass unless the code builds


LANGUAGES = {
    "python": Language(
        "py, pyi, pyx",
        tests="pytest, py.test, unittest, nose2, doctest, behave, hatch test, rye test, django test, django-admin test",
        types="mypy, dmypy run, pyright, basedpyright, ty check, pyrefly check, pyre check, pytype",
        lint="ruff check, flake8, pylint, pyflakes, pycodestyle, bandit, lint-imports, vulture, django check",
        build="py_compile, compileall, uv build, poetry build, hatch build, pdm build, build",
    ),
    "javascript": Language(
        "js, jsx, mjs, cjs, ts, tsx, mts, cts, vue, svelte, astro",
        tests="jest, vitest, mocha, ava, jasmine, tap, uvu, bun test, deno test, ng test, vp test, playwright test, "
        "cypress run, karma start, vscode-test, wtr, web-test-runner, react-scripts test, node --test",
        types="tsc, tsgo, vue-tsc, svelte-check, deno check, flow check, astro check, nuxi typecheck, nuxt typecheck",
        lint="eslint, oxlint, xo, standard, knip, biome check, biome lint, biome ci, deno lint, next lint, ng lint, "
        "expo lint, ultracite check, vue-cli-service lint",
        build="vite build, next build, ng build, astro build, nuxt build, nuxi build, electron-vite build, bun build, "
        "nest build, rsbuild build, react-scripts build, webpack, rollup, esbuild, tsup, tsdown, "
        "vue-cli-service build, uni build, taro build, umi build, vitepress build, tauri build",
    ),
    "go": Language(
        "go",
        tests="go test, gotestsum, ginkgo",
        lint="go vet, golangci-lint run, staticcheck, revive",
        build="go build",
        compiled=True,
    ),
    "rust": Language(
        "rs",
        tests="cargo test, cargo t, cargo nextest, cargo llvm-cov, cargo tarpaulin, wasm-pack test",
        types="cargo check, cargo c",
        lint="cargo clippy",
        build="cargo build, cargo b, rustc, wasm-pack build, cargo tauri build",
        compiled=True,
    ),
    "jvm": Language(
        "java, kt, kts, scala, groovy",
        tests="sbt test, mvn test, gradle test, junit",
        lint="ktlint, detekt, checkstyle",
        build="javac, kotlinc, sbt compile",
        compiled=True,
    ),
    "dotnet": Language(
        "cs, fs, vb, razor, xaml",
        tests="dotnet test, vstest.console",
        build="dotnet build, dotnet publish, dotnet msbuild, msbuild",
        compiled=True,
    ),
    "swift": Language(
        "swift, m, mm",
        tests="swift test, xcodebuild test",
        lint="swiftlint",
        build="swift build, swiftc, xcodebuild",
        compiled=True,
    ),
    "c": Language(
        "c, h, cc, cpp, cxx, hpp, hh, cu",
        tests="ctest, meson test",
        lint="clang-tidy, cppcheck",
        build="cmake --build, meson compile, ninja, gcc, g++, cc, c++, clang, clang++, cl, nvcc, pio run, idf.py build",
        compiled=True,
    ),
    "ruby": Language("rb, rake, erb", tests="rspec, rails test, cucumber", types="srb tc", lint="rubocop, standardrb"),
    "php": Language("php", tests="phpunit, pest, paratest, artisan test", types="phpstan, psalm", lint="phpcs"),
    "powershell": Language("ps1, psm1", tests="invoke-pester", lint="invoke-scriptanalyzer"),
    "dart": Language(
        "dart",
        tests="dart test, flutter test",
        lint="dart analyze, flutter analyze",
        build="flutter build, dart compile",
        compiled=True,
    ),
    "elixir": Language(
        "ex, exs", tests="mix test", types="mix dialyzer", lint="mix credo", build="mix compile", compiled=True
    ),
    "zig": Language("zig", tests="zig test, zig build test", build="zig build", compiled=True),
    "haskell": Language("hs", tests="stack test, cabal test", build="stack build, cabal build", compiled=True),
    "lua": Language("lua", tests="busted", lint="luacheck"),
    "shell": Language("sh, bash, zsh, bats", tests="bats", lint="shellcheck"),
    "solidity": Language("sol", tests="forge test, hardhat test", build="forge build, hardhat compile"),
    # These tools check files of any language, or files that are not source code.
    "": Language(
        "",
        tests="bazel test",
        lint="stylelint, actionlint, yamllint, hadolint, "
        "markdownlint, markdownlint-cli2, buf lint, helm lint, terraform validate, tflint",
        build="bazel build, docker build, docker buildx build, docker compose build, mkdocs build, sphinx-build",
    ),
}


def _items(text: str) -> list[str]:
    return text.split(", ") if text else []


CHECK_OF_TOOL = {
    tool: check for language in LANGUAGES.values() for check in Check for tool in _items(getattr(language, check))
}
LANGUAGE_OF_TOOL = {
    tool: name for name, language in LANGUAGES.items() for check in Check for tool in _items(getattr(language, check))
}
LANGUAGE_OF_EXTENSION = {
    extension: name for name, language in LANGUAGES.items() for extension in _items(language.extensions)
}
# The table of summaries names a program, and these programs need a verb as well.
_NAME_WITH_VERB = {
    "ruff": "ruff check",
    "ty": "ty check",
    "pyrefly": "pyrefly check",
    "biome": "biome check",
    "golangci-lint": "golangci-lint run",
    "karma": "karma start",
    "cmake": "cmake --build",
    "pester": "invoke-pester",
    "python -m build": "build",
}


def usual_name(tool: str) -> str:
    """Return the name in LANGUAGES for a tool that a summary names: `ruff` is `ruff check`. Most stay as they are."""
    return _NAME_WITH_VERB.get(tool, tool)


def language_of_tool(tool: str) -> str:
    """Return the tool's language, or "" if the tool is unknown or checks any language."""
    return LANGUAGE_OF_TOOL.get(tool, "")


def language_of_file(path: str) -> str:
    """Return the language that the file's extension shows, or "" if the file is not source code."""
    name, _, extension = path.rpartition(".")
    return LANGUAGE_OF_EXTENSION.get(extension.lower(), "") if name else ""
