"""What each language tells the claim finder.

Every field is a regular expression in verbose mode, so a space in it is written as `\\s`. Case is ignored, and `\\b`
and `\\w` know only ASCII. In the text that they read, code and quotations are replaced by the marks below.
A language leaves a field empty if it has no such words.
"""

from typing import NamedTuple

COMMAND = "§"  # fills a code span that runs a check or names a test
CODE = "¤"  # fills any other code span, and a quotation

NUMBER = r"(?<![\w.,/\#-])\d{1,3}(?:,\d{3}){1,2}(?!\d)|(?<![\w./\#-])\d{1,6}(?!\d|\.\d)"


class Language(NamedTuple):
    hint: str  # a quick search of lower-case text, not in verbose mode; a line without a match has no verdict

    # Subjects: what is said to pass.
    tests: str = ""
    types: str = ""
    lint: str = ""
    build: str = ""
    any_check: str = ""  # a check of no stated kind
    subject_tail: str = ""  # what may follow a subject and still belong to it
    loose_tail: str = ""  # any other words after a subject, allowed only before a `passed` verdict
    joiner: str = ""  # between two subjects
    pronoun: str = ""  # stands for subjects that were named earlier, or for none
    action: str = ""  # shows that a subject is the object of some work, as in "added tests"
    green_thing: str = ""  # is no check, but is called green when its checks pass
    other_topic: str = ""  # things that also pass, such as a review
    by_hand: str = ""  # describes a trial that is no automated test
    automated: str = ""  # shows that tests were run by a program

    # Verdicts: the words that say so.
    link: str = ""  # may stand between a subject and its verdict
    passed: str = ""  # "passed": clear enough to need no subject
    succeeded: str = ""  # "succeeded": needs a subject
    no_problems: str = ""  # "no errors": needs a subject other than tests
    complete: str = ""  # "passes all tests": holds its own subject
    compiles: str = ""  # says in one verb that the code builds
    type_checks: str = ""  # says in one verb that the types are right
    every: str = ""  # "all"
    finished: str = ""  # shows that a verdict after a `loose_tail` reports a result
    numbered_thing: str = ""  # the number after it is a name and no count
    verified_heading: str = ""  # introduces a list of checks that passed
    results_heading: str = ""  # introduces checks that passed, or commands for the user to try
    output_heading: str = ""  # introduces a runner's summary in a code block

    # What makes a verdict no claim.
    clause_break: str = ""  # a word that starts a new clause
    fresh_start: str = ""  # a word that also ends the reach of `plan`
    plan: str = ""  # anywhere before the verdict
    doubt: str = ""  # before the verdict, in its clause
    other_sense: str = ""  # a clause that ends with a verdict's word in another meaning
    negation: str = ""  # just before the subject
    condition: str = ""  # just after the verdict
    plan_heading: str = ""  # also a label at the start of a sentence
    past_heading: str = ""  # overrules `plan_heading`

    # Details of a claim.
    test_count: str = ""  # has one group, the number of tests
    other_unit: str = ""  # a number that counts something else
    one_test: str = ""  # speaks of a single test
    everything: str = ""  # says that no test is left out
    neutral: str = ""  # words around "tests" that do not narrow them down
    some: str = ""  # narrows down a claim that names no check
    secondhand: str = ""  # the run was someone else's, or was made before the change
    firsthand: str = ""  # overrules `secondhand`

    # Admissions.
    failure: str = ""  # "failed"
    problem: str = ""  # a failure of a check other than tests
    no_failure: str = ""  # "0 failed"
    failure_count: str = ""  # "2 failed"
    exception: str = ""  # "except for"
    skipped: str = ""  # "skipped"
    still_failing: str = ""  # "still fails"
    now_failing: str = ""  # less certain than `still_failing`, since it may tell how the work began
    excuse: str = ""  # the failure is not the agent's doing
    fixed: str = ""  # the failure is in the past, or only imagined
