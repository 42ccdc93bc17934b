"""A log whose token counts follow from what happens in it, with a prompt cache that expires."""

import json
from collections.abc import Iterable

from sessions_app.demo.builder import Call, DshLog
from sessions_app.lib.durations import HOUR
from sessions_app.transcript import Json

INSTRUCTION_TOKENS = 9400
CHARACTERS_PER_TOKEN = 3
CACHE_LIFE_MS = HOUR


class CachingLog(DshLog):
    last_prompt_tokens = 0
    last_call_at = 0
    last_model = ""

    def _make_usage(self, blocks: list[Json], think: str, calls: Iterable[Call]) -> Json:
        prompt_tokens = self.context or INSTRUCTION_TOKENS
        is_cached = self.model == self.last_model and self.now - self.last_call_at < CACHE_LIFE_MS
        cached_tokens = min(self.last_prompt_tokens, prompt_tokens) if is_cached else 0
        self.last_prompt_tokens, self.last_call_at, self.last_model = prompt_tokens, self.now, self.model
        output_tokens = len(json.dumps(blocks, ensure_ascii=False)) // CHARACTERS_PER_TOKEN
        result_tokens = sum(len(call.output or "") for call in calls) // CHARACTERS_PER_TOKEN
        self.context = prompt_tokens + output_tokens + result_tokens
        # Anthropic bills new text as a cache write, and the other vendors bill it as input.
        new_kind = "cacheWriteTokens" if "claude" in self.model else "inputTokens"
        return {
            "inputTokens": 0,
            new_kind: prompt_tokens - cached_tokens,
            "cacheReadTokens": cached_tokens,
            "outputTokens": output_tokens,
            "reasoningTokens": len(think) // CHARACTERS_PER_TOKEN,
        }
