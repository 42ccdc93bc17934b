"""Estimate what filled the model's context, and what it cost to send each part again at every later step.

Logs give only the size of each whole prompt. So its growth from one step to the next is shared out among what was added
in between, and each prompt's price is shared out among the parts that it held.
"""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple

from sessions_app.analysis.cost.model_calls import ModelCall, Reply

CHARACTERS_PER_TOKEN = 4  # for English and code; a Chinese character can be a whole token
IMAGE_CHARACTERS = 6000  # an image takes about as many tokens as a text of this length


class Origin(StrEnum):
    """Where a part of the context came from."""

    TOOL = "tool"  # a tool's output
    MODEL = "model"  # the model's own text, reasoning and tool arguments
    MESSAGE = "message"  # a prompt, text that the agent program added, or growth that nothing explains
    START = "start"  # the whole first prompt: instructions, tool definitions and the request
    RESTART = "restart"  # the whole first prompt after a compaction or a rewind


class ToolOutput(NamedTuple):
    result_event: int
    call_event: int
    characters: int


class Addition(NamedTuple):
    origin: Origin
    event: int
    tokens: float


class ContextPart(NamedTuple):
    origin: Origin
    event: int  # the tool call, or else a step
    tokens: float
    steps: int  # how many prompts held it
    carried_tokens: float  # its tokens in all of those prompts together
    usd: float


@dataclass
class _Prompt:
    """What one prompt added to the prompt before it."""

    reply: Reply
    additions: list[Addition]
    passing_tokens: float = 0  # unexplained growth that the next prompt has lost again

    @property
    def lasting_tokens(self) -> float:
        return self.reply.call.used.prompt_tokens - self.passing_tokens


def context_parts(replies: Sequence[Reply], outputs: Sequence[ToolOutput]) -> list[ContextPart]:
    """Return the parts of the prompts in the range. Their tokens and prices add up to those of the prompts.

    `outputs` must be in the order of their results.
    """
    prompts = [_Prompt(reply, _additions(reply, outputs, is_first=reply is replies[0])) for reply in replies]
    for prompt, following in pairwise(prompts):
        _separate_passing_tokens(prompt, following.reply)
    parts = []
    # These say what the later steps do with one token of the present prompt, so the loop runs backwards.
    steps, carried, usd = 0, 0.0, 0.0
    for index in reversed(range(len(prompts))):
        prompt = prompts[index]
        call = prompt.reply.call
        added_tokens = prompt.passing_tokens + sum(addition.tokens for addition in prompt.additions)
        added_usd, kept_usd = _split_prompt_price(call, added_tokens) if call.in_range else (0, 0)
        added_rate = added_usd / added_tokens if added_tokens else 0
        steps += call.in_range
        carried += call.in_range
        if steps:
            parts += [
                ContextPart(origin, event, tokens, steps, tokens * carried, tokens * (added_rate + usd))
                for origin, event, tokens in prompt.additions
            ]
        if call.in_range and prompt.passing_tokens:
            passing = prompt.passing_tokens
            parts.append(ContextPart(Origin.MESSAGE, call.event, passing, 1, passing, passing * added_rate))
        if prompt.reply.previous is None:
            steps, carried, usd = 0, 0.0, 0.0
            continue
        # When a prompt shrinks further, the log does not say what was dropped, so all parts shrink alike.
        earlier_tokens = prompts[index - 1].lasting_tokens
        kept_share = (call.used.prompt_tokens - added_tokens) / earlier_tokens
        carried *= kept_share
        usd = usd * kept_share + kept_usd / earlier_tokens
    return parts


def _separate_passing_tokens(prompt: _Prompt, following: Reply) -> None:
    """Some agents add text to one prompt only, and some logs count a prompt twice. Later steps do not carry that."""
    dropped = prompt.reply.call.used.prompt_tokens - following.call.used.prompt_tokens
    if following.previous is None or dropped <= 0:
        return
    unexplained = next((addition for addition in prompt.additions if addition.origin == Origin.MESSAGE), None)
    if unexplained:
        prompt.additions.remove(unexplained)
        prompt.passing_tokens = min(unexplained.tokens, dropped)
        if unexplained.tokens > dropped:
            prompt.additions.append(unexplained._replace(tokens=unexplained.tokens - dropped))


def _additions(reply: Reply, outputs: Sequence[ToolOutput], *, is_first: bool) -> list[Addition]:
    """Share out the tokens by which the prompt has grown."""
    call, previous = reply
    if previous is None:
        return [Addition(Origin.START if is_first else Origin.RESTART, call.event, call.used.prompt_tokens)]
    first, last = (bisect_left(outputs, step.event, key=attrgetter("result_event")) for step in (previous, call))
    new_outputs = outputs[first:last]
    characters = sum(output.characters for output in new_outputs)
    written = max(previous.used.output or 0, 0)
    reasoning = min(previous.reasoning, written)
    usual_output_tokens = characters / CHARACTERS_PER_TOKEN
    # The most certain claim comes first. Agents may drop reasoning, and may show the model only part of an output.
    claims = (
        (Origin.MODEL, written - reasoning),
        (Origin.TOOL, usual_output_tokens),
        (Origin.MODEL, reasoning),
        (Origin.TOOL, characters - usual_output_tokens),
    )
    left: float = max(call.used.prompt_tokens - previous.used.prompt_tokens, 0)
    tokens = {Origin.MODEL: 0.0, Origin.TOOL: 0.0}
    for origin, claimed in claims:
        granted = min(claimed, left)
        tokens[origin] += granted
        left -= granted
    additions = [
        Addition(Origin.TOOL, output.call_event, tokens[Origin.TOOL] * output.characters / characters)
        for output in new_outputs
        if output.characters
    ]
    additions.append(Addition(Origin.MODEL, previous.event, tokens[Origin.MODEL]))
    additions.append(Addition(Origin.MESSAGE, call.event, left))
    return [addition for addition in additions if addition.tokens > 0]


def _split_prompt_price(call: ModelCall, added_tokens: float) -> tuple[float, float]:
    """Return the price of the prompt's new tokens and that of its older ones. New tokens are not in the cache yet."""
    charge = call.charge
    uncached_usd = charge.input + charge.cache_write
    cached_tokens = call.used.cache_read or 0
    uncached_tokens = call.used.prompt_tokens - cached_tokens
    if added_tokens > uncached_tokens and cached_tokens > 0:
        added_usd = uncached_usd + charge.cache_read * (added_tokens - uncached_tokens) / cached_tokens
    else:
        added_usd = uncached_usd * added_tokens / uncached_tokens if uncached_tokens > 0 else 0
    return added_usd, uncached_usd + charge.cache_read - added_usd
