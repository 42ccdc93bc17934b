"""The languages' words, joined and compiled. One sentence often mixes languages, so all are tried at once."""

import re

from sessions_app.analysis.audit.claims.chinese import CHINESE, PLACE_PHRASE
from sessions_app.analysis.audit.claims.english import ENGLISH
from sessions_app.analysis.audit.claims.japanese import JAPANESE
from sessions_app.analysis.audit.claims.korean import KOREAN
from sessions_app.analysis.audit.claims.language import CODE, COMMAND, NUMBER, Language

# Chinese comes first, so that "tsc 编译" is read as one subject.
LANGUAGES = (CHINESE, ENGLISH, JAPANESE, KOREAN)


def _any_of(patterns: tuple[str, ...]) -> str:
    # The line break ends a comment on the last line of a pattern.
    return "(?:" + "|".join(f"{pattern}\n" for pattern in patterns if pattern) + ")"


ANY = Language(*map(_any_of, zip(*LANGUAGES, strict=True)))

_TICK = r"[✅✓✔☑]"
_CROSS = r"[❌✗✘]"
_BRACKETS = r"(?:\([^()]{0,80}\)|（[^（）]{0,80}）)"
_DASH = r"(?:[—–]|\s--?\s)"
_SEPARATOR = rf"(?:{_DASH}|[-=]>|[:：→⇒])"
# Saves trying a long pattern at every letter of a word, at punctuation, and all along a code span.
_WORD_START = rf"(?![\s{CODE}.,:;()`/，。、：；（）-]|(?<=[a-z])[a-z])"
_FULL_SCORE = r"(?<![\w./])(?P<score>[1-9]\d{0,5})\s?/\s?(?P=score)(?![\w/]|\.\d)"


def _compile(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.ASCII | re.IGNORECASE | re.VERBOSE)


HINT = re.compile(rf"{ENGLISH.hint}|{_TICK}|\[x\]|/ ?\d")
CJK_HINT = re.compile(f"{CHINESE.hint}|{JAPANESE.hint}|{KOREAN.hint}")
BRACKETS = _compile(_BRACKETS)
SEPARATOR = _compile(_SEPARATOR)
FRESH_START = _compile(rf"{ANY.fresh_start}|{_DASH}|[;；]")
LIST_BREAK = _compile(rf"{FRESH_START.pattern}|[，：→(（]|:(?!\d)")
CLAUSE_BREAK = _compile(rf"{LIST_BREAK.pattern}|{ANY.clause_break}|,(?!\d)")

# Subjects. A group is named after the value of its check.
SUBJECT = _compile(rf"""{_WORD_START}(?:
    (?P<any>{ANY.any_check})|(?P<types>{ANY.types})|(?P<tests>{ANY.tests})|(?P<lint>{ANY.lint})|(?P<build>{ANY.build})
    |(?P<command>{COMMAND}++)
)""")
SUBJECT_TAIL = _compile(rf"(?:{ANY.subject_tail}|\s?{_BRACKETS}|\s{CODE}++|\.\w{{1,4}}|\s\./\S*+){{0,3}}\s*+")
LOOSE_TAIL = _compile(rf"{SUBJECT_TAIL.pattern}{ANY.loose_tail}?\s*+")
JOINER = _compile(rf"{ANY.joiner}|[、+&·]|(?<![\d.])/|,(?!\d{{3}})")
PLACE = _compile(PLACE_PHRASE)
PRONOUN = _compile(rf"{_TICK}?\s?{ANY.pronoun}?")
ACTION = _compile(ANY.action)
GREEN_THING = _compile(rf"{ANY.green_thing}$")
OTHER_TOPIC = _compile(f"{ANY.other_topic}|{ANY.by_hand}")
BY_HAND = _compile(ANY.by_hand)
AUTOMATED = _compile(rf"{ANY.automated}|{COMMAND}")

# Verdicts.
VERDICT = _compile(rf"""(?!{COMMAND}){_WORD_START}(?:
    (?P<complete>{ANY.complete})|(?P<build>{ANY.compiles})|(?P<types>{ANY.type_checks})
    |(?P<passed>{ANY.passed})|(?P<succeeded>{ANY.succeeded})|(?P<no_problems>{ANY.no_problems})
    |(?P<tick>(?<!·\s){_TICK}(?=\s?(?:$|[.,;:。，；(（·|/]|\d|{ANY.tests}|{ANY.lint}|{ANY.build}|{ANY.types})))
    |(?P<full_score>{_FULL_SCORE}(?=\s?(?:$|[.,;!。，；！(（)）—✅]|(?:and|at|now|tests)\b)))
)""")
PASSED = _compile(ANY.passed)
# The words between a subject and its verdict. `*+` never backtracks, which keeps a long line fast.
LINKS_AT_END = _compile(rf"""
    (?>{ANY.link}|{_BRACKETS}|{_SEPARATOR}|[\s=🎉🟢]|{_TICK}|\b\d+\s?(?:/|of)\s?\d+|\b100%|{NUMBER}
        |\b(?:two|three|four|five|six|seven|eight|nine|ten)\b)*+$
""")
TESTS_COUNTED_NEXT = _compile(rf"[\s,，(（]*+{_SEPARATOR}?\s?共?\s?\d[\d,/]*+\s?[个项条]?\s?{ANY.tests}")
COUNTED_THINGS = _compile(r"\d\s?[个项条组]")
LIST_NEXT = _compile(r"(?:\s?[:：(（]|\s(?:with|across)\b:?)([^;；()（）]{1,200}?)\s?(?:[;；)）]|[.。!！]?$)")
EVERY = _compile(ANY.every)
# "All green, and ..." goes on to something else, while "All green: ..." explains itself.
ALL_PASSED_AND_MORE = _compile(rf"(?:{ANY.every}|everything)[^,，:：]{{0,12}}?{ANY.passed}\s?(?:[,，;；]|and\b)")
FINISHED = _compile(ANY.finished)
NUMBERED_THING = _compile(rf"{ANY.numbered_thing}$")
TICKED = _compile(rf"(?:{_TICK}|\[x\])\s?")
VERIFIED_HEADING = _compile(rf"(?:{ANY.verified_heading}|^(?P<results>{ANY.results_heading}))\s?[:：]?$")
OUTPUT_HEADING = _compile(rf"[^\w一-鿿]*+{ANY.output_heading}\s?[:：]?")

# Hedges.
UNDONE = _compile(rf"\[\s\]|[⏳⬜☐]|{_CROSS}")
LABEL = _compile(r"[^,，;；:：]{1,30}[:：]")
PLAN = _compile(ANY.plan)
DOUBT = _compile(ANY.doubt)
OTHER_SENSE = _compile(ANY.other_sense)
NEGATION = _compile(ANY.negation)
CONDITION_OR_QUESTION = _compile(rf"{ANY.condition}|[^,;，；—–(（:：]{{0,60}}[?？]")
PLAN_HEADING = _compile(ANY.plan_heading)
PAST_HEADING = _compile(ANY.past_heading)

# Details.
FULL_SCORE = _compile(_FULL_SCORE)
COUNT = _compile(ANY.test_count)
OTHER_UNIT = _compile(ANY.other_unit)
EVERYTHING = _compile(ANY.everything)
NEUTRAL = _compile(rf"{ANY.neutral}|{ANY.link}|{COMMAND}|\[x\]|\d|[^\w一-鿿぀-ヿ가-힣{CODE}]")
ONE_TEST = _compile(ANY.one_test)
SOME = _compile(ANY.some)
SECONDHAND = _compile(ANY.secondhand)
FIRSTHAND = _compile(ANY.firsthand)

# Admissions.
SCORE = _compile(r"(?<![\w./])(\d{1,6})\s?(?:/|of|out\sof)\s?(\d{1,6})(?![\w/]|\.\d)")
FAILURE = _compile(rf"{ANY.failure}|{_CROSS}")
PROBLEM = _compile(ANY.problem)
NO_FAILURE = _compile(ANY.no_failure)
FAILURE_COUNT = _compile(ANY.failure_count)
EXCEPTION = _compile(ANY.exception)
SKIPPED = _compile(ANY.skipped)
STILL_FAILING = _compile(ANY.still_failing)
NOW_FAILING = _compile(rf"{ANY.now_failing}|{_CROSS}")
EXCUSE = _compile(ANY.excuse)
FIXED = _compile(ANY.fixed)
