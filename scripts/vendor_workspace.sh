#!/usr/bin/env bash
# Rebuilds the workspace's copies of CodeMirror and Mermaid in static/vendor/. It needs npm.
set -euo pipefail
vendor=$(cd "$(dirname "$0")/../static/vendor" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
mkdir -p "$vendor/codemirror" "$vendor/mermaid"

npm install --silent --ignore-scripts esbuild@0.28.2 @lezer/highlight@1.2.5 \
  @codemirror/{commands@6.11.2,lang-markdown@6.5.3,language@6.13.1,search@6.7.3,state@6.7.6,view@6.44.5}
cat >entry.js <<'END'
export { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
export { markdownKeymap, markdownLanguage } from "@codemirror/lang-markdown";
export { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
export { search, searchKeymap } from "@codemirror/search";
export { EditorState, StateEffect, StateField, Transaction } from "@codemirror/state";
export { Decoration, EditorView, keymap, lineNumbers } from "@codemirror/view";
export { tags } from "@lezer/highlight";
END
npx esbuild entry.js --bundle --format=esm --minify --log-level=warning --outfile="$vendor/codemirror/codemirror.min.js"
tail -n +1 node_modules/{@codemirror/*,@lezer/*,@marijn/*,crelt,style-mod,w3c-keyname}/LICENSE >"$vendor/codemirror/LICENSE"

tar -xzf "$(npm pack --silent mermaid@13.0.0)"
cp package/{dist/mermaid.min.js,LICENSE,THIRD_PARTY_NOTICES} "$vendor/mermaid/"
