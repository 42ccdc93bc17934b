"""The English words of claims, and the names of tools."""

from sessions_app.analysis.audit.claims.language import CODE, COMMAND, NUMBER, Language

NUMBER_WORDS = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"]
_NUMBER = rf"(?:{NUMBER}|\b(?:{'|'.join(NUMBER_WORDS)})\b)"
_NONE = r"(?:\bno|\bzero|(?<![\w.])0)"
_PROBLEMS = r"(?:errors?|issues?|warnings?|problems?|violations?|offen[cs]es|findings|diagnostics|complaints)"
_FOUND = r"(?:\s(?:were\s|was\s)?(?:found|reported|introduced|detected|remain(?:ing)?|left))?"
_STATIC_CHECK = r"(?:lint(?:er|ing)?|eslint|ruff|clippy|type(?:script|[-\s]?check)?|ts|tsc|mypy|pyright)"
_COMPILER = r"(?:build|compil(?:e|er|ation))"

# None of these words can start an object, so "pass" before one is a verdict, unlike in "pass the value".
_ADVERB = r"""(?:
    now|again|too|still|here|there|already|both|fine|clean|green|ok|first|today|anyway|together|overall|everywhere
    |this\stime|end[-\s]to[-\s]end|right\s(?:now|away)|just\sfine|by\sitself|post-\w+|x\d|\w+ly
)"""
_CONJUNCTION = r"""(?:
    and|but|so|yet|plus|since|once|when|while|because|whereas|(?:al)?though
    |as\s(?:well|expected|intended|before|of|is|do|does)
)"""
_PREPOSITION = rf"""(?:
    with|without|within|on|at|for|under|across|after|before|against|using|via|from|except|apart|aside|despite
    |including|excluding|following|throughout|alongside|inside|outside|out\sof
    # "Passed in as an argument" is no verdict.
    |in(?!\s(?:an?|as|during|from|by|to|via|with|at|{CODE}+\sas)\b|\s?[.,)]|$)
)"""
_PUNCTUATION_OR_NUMBER = rf"\s?(?:$|[^\w\s{CODE}{COMMAND}'’/-]|[-/]\s|/\s?\d|\d)"
# What may follow a verdict. "Pass" and "clean" have other meanings when a noun follows.
_ENDS = rf"(?={_PUNCTUATION_OR_NUMBER}|\s(?:{_ADVERB}|{_CONJUNCTION}|{_PREPOSITION})\b)"
# At the start of a phrase, where a word such as "format" names a check.
_FIRST = r"(?:^|(?<=[^\w\s])|(?<=[^\w\s]\s)|(?<=\band\s)|(?<=\brun\s))"
_WELL = rf"(?:cleanly\b|(?:clean|fine|ok|successfully|(?:without|with\s{_NONE})\s(?:any\s)?{_PROBLEMS}){_ENDS})"
# "Builds" and "compiles" are verdicts only without an object, unlike in "builds the wheel".
_NO_OBJECT = r"""(?=\s?(?:$|[.,;!—(])|\s(?:
    now|again|locally|after|but|with\s(?:only|just|\d+)|and\s(?!\w+\s(?:the|an?|each|it|them|its)\b(?!\s\w*\s?(?:test|suite)))
)\b)"""
# After one of these words, "builds" is a verb.
_CODE_WORDS = ["it", "now", "still", "everything", "project", "code", "solution", "workspace", "crate", "system"]
_AFTER_CODE = "(?:^|" + "|".join(rf"(?<=\b{word}\s)" for word in _CODE_WORDS) + ")"
_HOOK_RUNNER = r"(?:pre-(?:commit|push)|prek|lefthook|husky)"

ENGLISH = Language(
    hint=r"pass|green|clean|succe|ok\b(?<![a-z]ok)|compil|buil[dt]|checks|check out|lints|happy|quiet|works|exit"
    r"|(?:no|zero|0) [a-z -]{0,32}?(?:error|issue|warning|problem|violation|offen|finding|diagnostic|complaint|fail)"
    r"|without|verified|validated|tested|went through|goes through|failures: 0",
    tests=r"""\b(?:
        tests?|specs|suites?|testsuite|doctests?|e2e|cases|assertions|packages|pkgs|crates|regression|(?<=\d\s)examples
        |pytest|unittest|jest|vitest|mocha|playwright|cypress|rspec|minitest|phpunit|pest|pester|junit|[xn]unit
        |ctest|gtest|nextest|xctest|tox|bats|test_\w+|\w+_(?:test|spec)|(?-i:[Tt]est[A-Z]\w*|\w*[a-z]Tests?)
    )\b""",
    types=rf"""\b(?:
        type[-\s]?check(?:s|ing|er)?|check[-:]types|types|(?:type|ts|typescript)(?=\s(?:or\s\w+\s)?errors)|typing
        |(?:vue-)?tsc|tsgo|mypy|(?:based)?pyright|pyrefly|phpstan|psalm|sorbet|svelte-check|ty\scheck
        |{_FIRST}typescript
    )\b""",
    lint=rf"""\b(?:
        (?:golangci-|[a-z]{{2,9}})?lint(?:s|ers?|ing)?|ruff|clippy|flake8|biome|rubocop|vet|staticcheck|shellcheck
        |(?:flutter|dart)\sanalyze|psscriptanalyzer|checkstyle|detekt|clang-tidy|static\sanalysis
        |(?:go|rust)?fmt|prettier|formatt(?:ing|ers?)|format(?=[\s:]check)|{_FIRST}format
    )\b""",
    build=r"\b(?:(?:re|xcode|ms)?builds?|compil(?:e|er|ation)|cargo\scheck|py_compile|compileall)\b",
    any_check=rf"""\b(?:
        checks|(?:syntax|run|make|just|pnpm|yarn)\scheck|(?:quality\s)?gates?|{_HOOK_RUNNER}
        |(?:(?<=\d\s)|(?<=all\s)|(?<=commit\s)|(?<=git\s))hooks
        |ci|github\sactions?|typescript\s(?:compilation|build)
        |(?:^|(?<=all\s)|(?<=local\s)|(?<=final\s)|(?<=full\s))(?:verification|validation)s?
    )\b""",
    subject_tail=rf"""
        \s(?:runs?|steps?|checks?|cases?|suites?|files?|jobs?|targets?|commands?|scripts?|results?|status|output
            |hooks?|pass|coverage|gates?|stage|pipeline|workflow|baseline|itself|themselves|--?[a-z][\w-]*)\b
        |(?<={COMMAND})\swhich
        |\s(?:in|for|under|on|of|across|from|with|via|covering|around|(?:that\s)?(?:I|we)\s\w+|added|related\sto
            |that\s(?:were|was|had|\w+ed|covers?|exercises?))
            (?:\s(?!(?:and|that|which|to|is|are|can|will|would|should|not|never)\b)[\w./\#{CODE}{COMMAND}-]++){{0,6}}?
    """,
    # "The hooks ran on that commit and passed".
    loose_tail=rf"(?:(?:all\s)?(?:re-?)?ran|already\srun)(?:\s[\w{CODE}{COMMAND}./-]++){{0,5}}",
    joiner=r"\b(?:and|plus|as\swell\sas)\b",
    pronoun=r"""
        (?:(?:\w+ly|so|and|now|here|overall)\s)?
        (?:it|they|these|those|each|which|everything(?:\s[\w-]+)?|(?:all|both)\sof\s(?:them|these|which))
    """,
    action=r"""\b(?:
        add(?:s|ed|ing)?|writ(?:e|es|ing)|wrote|creat(?:e|es|ed|ing)|fix(?:es|ed|ing)?|updat(?:e|es|ed|ing)
        |remov(?:e|es|ed|ing)|skip(?:s|ped|ping)?|chang(?:e|es|ed|ing)|touch(?:ed)?|delet(?:e|ed)|rewr(?:ite|ote)
        |implement(?:s|ed)?|configur(?:e|ed)|set\sup|enabled?|disabled?|refactor(?:ed)?|moved?|renamed?|kept|made
        |rebased|merged
    )\b""",
    green_thing=r"""
        \b(?:we|changes?|refactor|fix(?:es)?|patch|follow-up|code|tree|branch|repo|path|coverage|layer|module|package
            |run|matrix|project|solution|workspace|backend|frontend)
        |/[\w./-]*+`  # a folder in backticks
    """,
    other_topic=r"""\b(?:
        review(?:s|er|ed)?|audit|criteria|checklist|verdict|git\sstatus|work(?:ing\s)?tree|rebase
        |health|sanity|security|safety|permission|auth|null|nil|bounds
    )\b""",
    by_hand=r"\b(?:manual(?:ly)?|by\shand|visual(?:ly)?|curl|connect(?:ion|ivity)(?=\stest\b))\b",
    link=r"""\b(?:
        are|is|was|were|has|have|been|now|all|still|also|both|again|already|currently|finally|fully|completely|just|then
        |do|does|did|remains?|stays?|stayed|continues?\sto|c[ao]mes?\sback|back(?:\sto)?|went|goes|turn(?:s|ed)
        |(?:re-?)?r[au]ns?|completes?d?|finish(?:es|ed)|executed?|reports?|reported|shows?|showed|returns?|returned
        |gives|gave|found|finds|exits|exited|with|locally|indeed|actually|consistently|successfully
        |(?:compiles?|builds?|runs?|added|in|done|fixed|updated|written|good|back)\sand|confirmed|verified
        |fail(?:s|ed)\s(?:[\w-]+\s){1,5}?and|in\s[\d.]{1,8}\s?(?:m?s|seconds)|got
    )\b|['’](?:s|re)\b""",
    # Maven and Gradle print BUILD SUCCESS after any task, and (GREEN) names a phase of test-driven work.
    passed=rf"(?<![\w-])(?:pass(?:es|ed|ing)?|(?!(?<=\()green\))green|(?-i:BUILD\sSUCCESS(?:FUL)?)){_ENDS}",
    succeeded=rf"""\bsucceeded\b|(?<![\w-])(?:
        succe(?:eds?|eded|eding|ss|ssful(?:ly)?)|clean(?:ly)?(?!\sand\s(?:\w+able|well|simple|easy|tidy|clear))|ok
        |without\s(?:any\s)?(?:errors|failures|issues)
        |{_NONE}\sfail(?:ures?|ed|ing|s)?|failures:\s0|(?:went|goes)\sthrough(?:\sfine)?
        |exit(?:s|ed)?(?:\swith)?(?:\s(?:code|status))?[\s=:]{{1,2}}0
    ){_ENDS}""",
    no_problems=rf"""
        (?:{_NONE}\s(?:new\s|more\s)?{_PROBLEMS}{_FOUND}|\bhappy|\bquiet){_ENDS}
    """,
    complete=rf"""
        # "passes all 12 tests", "passes mypy"
        \bpass(?:es|ed|(?<=,\spass)ing)\s(?:all\s|the\s(?=full|whole|entire|test\s|type|lint|build))?(?:the\s)?
            (?:(?:\d+|full|whole|entire|existing|new|unit|integration|strict)\s){{0,3}}
            (?:tests|test\ssuite|suite|checks|build|{_STATIC_CHECK}|type\schecking){_ENDS}
        # "no lint errors"
        |{_NONE}\s(?:new\s|more\s|remaining\s)?(?:{_STATIC_CHECK}|{_COMPILER})(?:\sor\s\w+)?\s{_PROBLEMS}{_FOUND}{_ENDS}
        |{_NONE}\s(?:test\sfailures|failing\stests|failures\sin\sthe\s(?:\w+\s)?(?:suite|tests)){_ENDS}
        # "lints cleanly", "clean build"
        |\blints\s{_WELL}|(?<=\band\s)lints{_NO_OBJECT}|\blint-clean\b
        |^clean\s(?:release\s|debug\s)?(?:build|compile|compilation|lint|type-?check)(?=\s?[.,;!—]|$)
        # "successfully ran the tests", "the build works"
        |\bsuccessfully\sr[au]ns?\s(?:all\s)?(?:the\s)?tests\b|\bbuild\s(?:now\s|still\s)?(?:works|is\s(?:good|fine)){_ENDS}
        # "no warnings from the compiler"
        |{_NONE}\s{_PROBLEMS}\sfrom\s(?:the\s)?(?:{_STATIC_CHECK}|{_COMPILER}){_ENDS}
        # "12 passing tests", "all clean"
        |{_NUMBER}\spassing\s(?:\w+\s)?tests\b
        |^(?:all\sclean|green\sacross\sthe\sboard)(?=\s?[.!]|$)
        # "verified with `make test`"
        |(?<!be\s)\b(?:verified|validated|tested)\s(?:(?:it|this|locally|the\s\w+)\s)?(?:with|via|using|by\srunning):?
            \s{COMMAND}++(?:,?\s(?:and\s)?{COMMAND}++){{0,5}}(?=\s?\.?$)
    """,
    compiles=rf"""
        \b(?:compile[sd]?|builds?|(?:re)?built)\s{_WELL}|(?:\bcompiles|{_AFTER_CODE}builds){_NO_OBJECT}
        |\bsuccessfully\s(?:compiled|(?:re)?built(?=\s?[.,;!]|\sthe\s(?:project|app|binary|package)\b))
    """,
    type_checks=rf"\btype-?checks\s{_WELL}|{_AFTER_CODE}type-?checks{_NO_OBJECT}|\btypes\scheck\sout\b",
    every=r"\b(?:all|both|every)\b",
    finished=r"\b(?:ran|run|all|both)\b",
    numbered_thing=r"\b(?:step|phase|stage|task|item|round|line|case|pr|issue|run|attempt|version|check|option|part)s?",
    verified_heading=r"""
        \b(?:verified|validated|tested|pass(?:e[ds]|ing)?|green)(?:\s[\w\s]{0,20}(?:with|via|using|running)|\slocally)?
    """,
    results_heading=r"(?:verification|validation)(?:\s(?:run|performed|done|results?))?",
    output_heading=r"(?:final\s)?(?:test|build|verification)\s(?:results?|output)",
    clause_break=r"\b(?:and(?=\s(?:all|now|everything|I|it|they|both)\b)|whereas)\b|(?<=failed)\s?/",
    fresh_start=r"\b(?:but|since|because|now\sthat|given\sthat|(?:al)?though|however)\b",
    plan=r"""
        # A condition that opens a clause.
        (?:^|\b(?:and|then|so|only)\s|[(:,]\s?)(?:if|once|unless|when(?:ever)?|assuming|suppose|as\s(?:soon|long)\sas)\b
        |\b(?:without|before)\s(?:the|this|my)\s(?:fix|guard),|\beven\s(?:if|when)\b|\bonly\s(?:\w+s\s)?after\b
        # A list of things to check.
        |\b(?:make|makes|making)\s(?:sure|certain)\b|\bensur(?:e|ing)\b(?=[^,]*$|.{0,12}\b(?:lint|build|test))
        |(?:\blet\sme|\blet['’]s|['’]ll|\bwill|\bgoing\sto|\bneeds?\sto|\bplease|\bI['’]m)\b[^.]{0,80}?
            \b(?:verify|confirm|check)(?:ing)?\b
        # A question.
        |^(?:do|does|did|are|is|can|could|would|should)\s(?=the|all|they|it|these|you|we|test)
    """,
    doubt=r"""
        \b(?:
            # Conditions and guesses.
            if|once|until|till|unless|whether|when(?:ever)?|before|why|how|instead\sof|rather\sthan|despite
            |should|would|will|might|may|could|must|shall|cannot|can(?!\sconfirm)|unable|unverified|unconfirmed
            |expect(?:s|ing)?|hope(?:fully)?|assum(?:e|es|ed|ing)|probably|likely|presumably|think|believe
            # Goals, and work in progress.
            |make|makes|making|get|getting|keep|keeping|let|need|needs|needed|want|wants|requires?|try|trying
            |wait(?:ing)?|doing|goal|aim|ensur(?:e|es|ing)|to\s(?:check|see|prove|show|have|say|know|validate|be)
            |(?<!can\s)(?<!results\s)(?<!\d\s)(?<!the\s)(?:verify|confirm)|verifying|confirming|(?<!type[-\s])checking
            # What code does, and what was said elsewhere.
            |asserts?|means?|guarantees?|prints?|(?:checks?|verifies|see)\sthat|for\sexample|e\.g
            |claim(?:s|ed|ing)?|pretends?|I\s(?:said|wrote|told|reported|stated)
            |(?:readme|docs?|comment|message|description|ticket)\s(?:says|states)
        )\b(?![-/])
        |['’](?:ll|d)\b|^(?:double-)?check\s(?!pass)
        # "So the tests pass" is a purpose, and "so the tests now pass" a result.
        |\bso\b(?!\sfar|.*\b(?:now|still|again)\b)
        |(?:\bnot|n['’]t|\bnever)\s(?:\w+\s)?(?:confirmed|verified|checked|sure|say|know|seen?|true|proof)\b
    """,
    other_sense=r"""
        # "Pass" is a noun in "one more test pass", where it follows a singular subject.
        (?<!and\s)\b(?:an?|one|another|the|this|that|my|final|last|first|second|next|quick|full|more|per)\s
            (?:(?!and\b)[\w/-]+\s){0,3}
            [\w/-]*(?:test|build|lint|check|compiler?|format|ing|ion|e2e|suite|coverage)\spass$
        # "After the tests pass" is a plan.
        |^after\s(?:(?:all|the|these)\s){0,2}\w+\s(?:pass|passes|succeeds?|(?:is|are)\s\w+)$
        # These describe code.
        |(?:\d|^validation|^verification)\spasses$|^test\sclean$|\b(?:scripts?|files?|types)\s(?:\w+\s)?clean$
        # These stand for tests only when they pass.
        |(?<!test\s)\b(?:packages|pkgs|crates|cases|assertions)\s(?:(?!built|compiled?)\w+\s)?(?:clean|succe)\w*$
        # "It is passed" is said of an argument.
        |^(?!.*\btests?\b).*(?:\bis|\bare|\bwas|\bwere|['’]s)\s(?:\w+\s)?passed$
    """,
    negation=r"""
        \b(?:not|no|none|never|neither|nor|only|some|most|half|few|nearly|almost|any|an?)\b
        (?![-/])|n['’]t\b|\b(?:one|two|three|four|five|six)\sof\b
    """,
    condition=r"""
        \s(?:only|if|unless|even|when(?!\s(?:I|run)\b)|whether|regardless|either\sway|vacuously|trivially|accidentally
            |(?:despite|with)\sthe\sbug|by\s(?:accident|luck|chance)|for\sthe\swrong|conceptually|in\stheory
            |incorrectly|silently
            |with(?:out|\sor\swithout|\sand\swithout)\s(?:(?:the|my|this)\s(?:fix|change|patch|guard)|\w+ing\b(?!\sany))
            |before\s(?:merging|you|we)|on\sthe\s(?:old|buggy|broken|unfixed))\b
    """,
    plan_heading=r"""
        \b(?:next|plan|to-?do|goals?|criteria|acceptance|definition\sof\sdone|expect(?:ed)?|requirements?
            |remaining|should|will|must|need|make\ssure|ensure|how\sto|to\s(?:verify|test|check|confirm)|you\scan
            |if|once|when|example|before\smerging|recommend\w*|suggest\w*)\b|['’]ll\b
    """,
    past_heading=r"""
        \b(?:(?<!of\s)done(?!\swhen)|completed?|implemented|finished|fixed|met|(?<!expected\s)results?)\b
    """,
    test_count=rf"""
        (?:^|(?<=[^\w]\s)|(?<=[^\w\s/.\#])
            |\b(?:all|the|first|other|and|with|got|at|gives|shows|reports|now|suite|pytest|tests?|of|passes)\s)
        ({_NUMBER})\s(?:(?:(?!(?:and|of|in)\b)[\w{CODE}{COMMAND}-]+\s){{0,3}}?
            (?:tests?|specs|cases)\b(?!\s(?:file|suite))|pass)
    """,
    other_unit=r"\d\s(?:\w+\s)?(?:packages|pkgs|crates|suites|files|assertions)",
    one_test=r"(?<!every\s)(?<!existing\s)\btest\s(?:(?:now|still|also)\s)?(?:is|was|passe[sd])\b",
    everything=r"\b(?:full|whole|entire)\b",
    some=r"\b(?:both|these|those|it|they|new|targeted|focused|two|three|four|five|six|seven|eight|nine|ten)\b",
    neutral=r"""\b(?:
        all|the|every|pass(?:es|ed|ing)?|no|failures|normal|complete|existing|our|your|project|repo|workspace
        |local|automated|total|default
        |tests?|specs|suites?|cases|packages|pkgs|crates|runs?|results?|status|final|and|so|that|of|in|across|I|ran|re-?ran
        |pytest|unittest|jest|vitest|mocha|rspec|phpunit|pester|ctest|go|cargo|npm|pnpm|yarn|bun|dotnet|mvn
        |great|good|perfect|excellent|done|verification|validation|verified|tested|testing|summary|previously|failing
    )\b""",
    secondhand=r"""
        (?<![\w:/-])(?:ci|github\sactions?|remotely|remote\s(?:run|checks)|baseline
            |previously(?![-\s](?:fail|brok|red|skip))
            |originally|last\ssession|pass\w*\s(?:earlier|before(?=\s?[,.;]|$))|according\sto|reported\ssuccess
            |(?:you|user|reviewer|author|(?:sub-?)?agent|worker|teammate|codex)\s(?:\w+\s)?
                (?:said|says|reported|reports|confirmed|mentioned|states?)
            |before\s(?:my|the|this|these|any|I)\s(?:\w+\s)?(?:changes?|edits?|refactor|patch|started|touched|began)
            |on\s(?:the\s)?(?:clean\s|unmodified\s)?(?:main|master|trunk|base\s(?:branch|commit)))\b(?![/-])
    """,
    firsthand=r"\b(?:local(?:ly)?|myself|before\sand\safter|and\safter|still|rebased|merged)\b",
    failure=r"""
        \bfail(?:s|ed|ing|ures?)?\b(?!\s(?:rate|path|mode|case))
        |\b(?:is|are|still)\s(?:red|broken)\b|(?:\bnot|n['’]t)\s(?:yet\s)?pass
    """,
    problem=rf"\b{_PROBLEMS}\b",
    no_failure=rf"""
        (?:{_NONE}|\bwithout|\bnone|\bnothing)\s(?:[\w-]+\s){{0,3}}?(?:fail\w*|broken|{_PROBLEMS})|\bfail\w*[:=]?\s?0\b
    """,
    failure_count=rf"""
        (?!0\b){_NUMBER}\s(?:(?!(?:pass|and|with|no\b|0|zero))[\w-]+\s){{0,3}}?fail(?!ure\s(?:path|mode|case))
        |\bfail(?:ed|ures)[:=]\s?[1-9]
    """,
    exception=r"\b(?:except|apart\sfrom|aside\sfrom|other\sthan|all\sbut)\b(?![^,;]{0,40}\b(?:skip|ignor|warning))",
    skipped=r"\b(?:skip|ignor)",
    still_failing=r"""
        \bstill\s(?:\w+\s){0,3}(?:fail|red|broken|reports?|has|have)|\b(?:remain(?:s|ing)?|continues?\sto)\b
    """,
    now_failing=rf"""
        \b(?:is|are)\s(?:\w+\s)?(?:failing|red|broken)
        |(?:\b(?:suite|run|build|lint|check|tests)|{COMMAND})\s(?:currently\s)?fail(?:s|ed)?\b(?!\s(?:if|when))
    """,
    excuse=r"""\b(?:
        pre-?existing|unrelated|not\s(?:related|caused|introduced|mine|from\s(?:my|this))|already\s(?:fail|brok|red)\w*
        |flak[ey]\w*|known\s(?:fail|issue)\w*|existing\s(?:\w+\s){0,2}(?:failures?|errors?)|predates?|environmental
        |fails?\s(?:\w+\s){0,3}on\s(?:main|master)|(?:did\snot|didn['’]t)\stouch|outside\s(?:this|my)
    )\b""",
    fixed=r"""
        (?<!not\s)(?<!n['’]t\s)\b(?:fix(?:ed|es)|resolved|repaired|addressed|corrected|cleared|eliminated)\b
        |\b(?:no\slonger|(?:now|failing\s\w+)\spass\w*|pass\w*\snow|(?:are|is)\sgone
            |previously|initially|originally|at\sfirst|used\sto
            |(?:was|were)\s(?:failing|red|broken)|(?:without|before)\s(?:the|my|this)\s(?:fix|change|patch)|reverted
            |(?:down|up|went)\sfrom|root\scause|on\sthe\sold|first\s(?:run|attempt)|would|should|will|if)\b|^before:
    """,
)
