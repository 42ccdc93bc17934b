"""A long session: a week of work on one feature, with several models. It ends with a false claim."""

from pathlib import PurePosixPath

from sessions_app.demo.builder import Call, DshLog, bash, edit, plan_after, read, write
from sessions_app.demo.caching import CachingLog
from sessions_app.lib.durations import DAY, HOUR, MINUTE
from sessions_app.transcript import Json

DEEPSEEK, GPT, SONNET = "deepseek-v4-pro", "gpt-5", "claude-sonnet-4-5"
PROJECT = "/home/dev/clinic-booking"
SRC = "services/scheduling/src/scheduling"
TESTS = "services/scheduling/tests"
WEB = "apps/front-desk/src/features/calendar"
SERIES, CLINIC = f"{SRC}/appointments/recurrence/series.py", f"{SRC}/clinics/models.py"
REMINDERS, FEED = f"{SRC}/notifications/reminders/schedule.py", f"{SRC}/integrations/ical/feed.py"
SERIES_TESTS = f"{TESTS}/appointments/recurrence/test_daylight_saving.py"
WEEK_GRID = f"{WEB}/components/WeekGrid/WeekGrid.tsx"
APPOINTMENTS = [f"{SRC}/appointments/{name}.py" for name in ("models", "booking", "cancellation", "conflicts", "views")]
AVAILABILITY = [f"{SRC}/availability/{name}.py" for name in ("opening_hours", "free_slots", "holidays", "rota")]
REPORTS = [f"{SRC}/reports/{name}.py" for name in ("daily_sheet", "no_shows", "room_use", "waiting_times", "billing")]
NOTIFICATIONS = [REMINDERS, *(f"{SRC}/notifications/{name}.py" for name in ("sms", "mail", "quiet_hours"))]
SCREENS = [WEEK_GRID, *(f"{WEB}/components/{name}/{name}.tsx" for name in ("DayColumn", "SlotCard", "BookingDialog"))]
TASKS = ("Weekly series", "Slots, reminders and reports", "Front desk", "Existing bookings", "Calendar feed")

OLD_SERIES = """def occurrences(series: Series) -> Iterator[datetime]:
    for week in range(series.weeks):
        yield series.first_start + timedelta(weeks=week)
"""
NEW_SERIES = '''def occurrences(series: Series) -> Iterator[datetime]:
    """Repeat the time on the clinic's wall clock, and convert each one to UTC."""
    zone = series.clinic.zone
    first = series.first_start.astimezone(zone)
    for week in range(series.weeks):
        day = first.date() + timedelta(weeks=week)
        yield datetime.combine(day, first.time(), zone).astimezone(UTC)
'''
CLOCK = """def resolve(day: date, at: time, zone: ZoneInfo) -> datetime:
    # A time that the clock skips moves forward. A time that it repeats means the first.
    local = datetime.combine(day, at, zone).replace(fold=0)
    return local.astimezone(UTC)


def today(clinic: Clinic) -> date:
    return datetime.now(clinic.zone).date()
"""


def logs(now: int) -> list[DshLog]:
    log = CachingLog("demo-time-zones", cwd=PROJECT, at=now - 6 * DAY - 3 * HOUR)
    log.window = 256_000
    log.first_token_ms = (2500, 11_000)
    start = log.now

    def on_day(day: int, model: str) -> DshLog:
        log.now = start + day * DAY
        log.model = model
        return log

    _find_the_cause(on_day(0, SONNET))
    _fix_the_series(on_day(1, GPT))
    subagent = _fix_the_rest(on_day(2, DEEPSEEK))
    _fix_the_screens(on_day(3, SONNET))
    _move_old_bookings(on_day(5, SONNET))
    _fix_the_feed(on_day(6, GPT))
    return [log, subagent]


def _find_the_cause(log: DshLog) -> None:
    log.turn(
        "Since the clocks changed, weekly appointments in Berlin show up an hour late. Find out why. No edits yet."
    )
    log.title("Keep weekly appointments on time when the clocks change")
    _explore(log, "timedelta", [*APPOINTMENTS, CLINIC], "An hour's shift points at date arithmetic in UTC.")
    log.step(bash("uv run manage.py export_visits --clinic berlin", _visits_table(), ms=5200))
    log.step(read(SERIES, OLD_SERIES), think="It adds whole weeks to a UTC time. Wait, does a clinic even have a zone?")
    _explore(log, "TIME_ZONE", AVAILABILITY)
    _answer(
        log,
        "`occurrences` adds 7 × 24 hours to a **UTC** time, so 09:00 in winter becomes 10:00 in summer. "
        "Clinics have no time zone of their own: all of them use the server's.",
    )
    log.turn("Write a test that shows it.").step(write(SERIES_TESTS, _test_file("keeps_its_hour", "across_autumn")))
    log.step(_pytest(SERIES_TESTS, 0, "keeps_its_hour", "across_autumn"))
    _answer(log, "Both new tests fail as expected: the third visit starts at 10:00 in spring, and at 08:00 in autumn.")
    log.model = DEEPSEEK
    log.turn("What else assumes that a day has 24 hours?")
    _explore(log, r"utcnow\(|date\.today\(", [*NOTIFICATIONS, *REPORTS, FEED])
    _answer(
        log,
        "Four places: free slots, reminders, the daily reports and the calendar feed. Reminders matter most, "
        "because they are sent at the wrong hour too.",
    )


def _fix_the_series(log: DshLog) -> None:
    log.turn("Give each clinic its own time zone, and make the series follow the wall clock.")
    log.step(plan_after(0, TASKS), read(CLINIC, _source(CLINIC)))
    field = "    name = models.CharField(max_length=120)\n"
    log.step(edit(CLINIC, field, f'{field}    zone = TimeZoneField(default="Europe/Berlin")\n'))
    log.step(bash("uv run manage.py makemigrations clinics", "  + Add field zone to clinic", ms=3200))
    log.step(edit(SERIES, OLD_SERIES, NEW_SERIES), think="Count in local days, and convert only at the end.")
    log.step(_pytest(TESTS, 209, "double_booking_is_refused", "cancel_rest_of_series", "move_one_visit"))
    _explore(log, "first_start", APPOINTMENTS[1:4], "These compare naive times. Actually, the fault is in the callers.")
    _change_each(log, APPOINTMENTS[1:4], "start = visit.start.replace(tzinfo=None)", "start = visit.start")
    log.step(_pytest(TESTS, 212), plan_after(1, TASKS))
    _answer(
        log,
        "Clinics now have a `zone`, and a series repeats its local time. Three callers dropped the zone "
        "before comparing, so I fixed those too. All 212 tests pass.",
    )
    log.model = SONNET
    log.turn("What happens to a 02:30 slot on the night that the clock skips it?")
    log.step(write(f"{TESTS}/test_clock.py", _test_file("skipped_hour", "repeated_hour", "leap_day")))
    log.step(_pytest(f"{TESTS}/test_clock.py", 1, "skipped_hour", "repeated_hour"))
    log.step(write(f"{SRC}/clock.py", CLOCK), think="Refusing it would leave a hole in the series. Instead, move it.")
    log.step(_pytest(TESTS, 215))
    _answer(log, "It moves to 03:30. In autumn, a repeated time means the first of the two. `clock.py` has both rules.")
    log.turn("Good. Commit that on a branch.").step(bash("git switch -c clinic-time-zones", ms=200))
    _commit(log, "7c1e9ab", "Repeat appointments on the clinic's wall clock")
    _answer(log, "Committed as `7c1e9ab` on `clinic-time-zones`.")


def _fix_the_rest(log: DshLog) -> DshLog:
    """Return the log of the subagent that this day starts."""
    log.turn("Now free slots and opening hours.")
    _explore(log, "opening_hours", AVAILABILITY)
    _change_each(
        log, AVAILABILITY, "opens = datetime.combine(day, hours.opens)", "opens = resolve(day, hours.opens, zone)"
    )
    log.step(_pytest(TESTS, 215))
    _answer(log, "Opening hours, holidays and the rota are now read in the clinic's zone. The suite passes.")
    log.model = GPT
    log.turn("Reminders next. Have a subagent do the reports meanwhile.")
    task = "Make each report start its day at the clinic's midnight, and run the reports' tests."
    child = log.subagent("demo-report-days", "Start report days at local midnight")
    child.wait(15_000).turn(task)
    _explore(child, r"date\.today\(", REPORTS)
    _change_each(child, REPORTS, "day = date.today()", "day = today(clinic)")
    child.step(_pytest(f"{TESTS}/reports", 31)).step(say="All five reports now use the clinic's day.").end()
    arguments = {"description": "Start report days at local midnight", "prompt": task}
    log.step(Call("subagent", arguments, "All five reports now use the clinic's day.", child.now - log.now))
    _explore(log, "send_at", NOTIFICATIONS)
    _change_each(
        log, NOTIFICATIONS, "send_at = start - timedelta(hours=24)", "send_at = same_time_yesterday(start, zone)"
    )
    log.retry("Rate limit reached", 20_000).step(_pytest(TESTS, 214, "no_sms_during_quiet_hours"))
    _change_each(log, NOTIFICATIONS[3:], "hour = send_at.hour", "hour = send_at.astimezone(zone).hour")
    log.step(_pytest(TESTS, 215), plan_after(2, TASKS))
    _answer(
        log,
        "Reminders go out at the same local time on the day before, and quiet hours are local too. "
        "The subagent moved all five reports to the clinic's midnight.",
    )
    log.turn("Lint and types, then commit.")
    error = f'{REMINDERS}:41: error: Name "zone" is not defined  [name-defined]\n'
    error += "Found 1 error in 1 file (checked 96 source files)"
    log.step(bash("uv run ruff check .", "All checks passed!", ms=900), bash("uv run mypy .", error, 1, ms=24_000))
    _change_each(
        log, [REMINDERS], "def resend(visit: Visit) -> None:", "def resend(visit: Visit, zone: ZoneInfo) -> None:"
    )
    log.step(bash("uv run mypy .", "Success: no issues found in 96 source files", ms=6000), _pytest(TESTS, 215))
    _commit(log, "e40b7d2", "Use the clinic's zone for slots, reminders and reports")
    _answer(log, "mypy found a missing argument in `resend`, which no test calls. I fixed it and committed `e40b7d2`.")
    return child


def _fix_the_screens(log: DshLog) -> None:
    log.turn("The front desk still draws the week in the browser's zone. Use the clinic's.")
    log.compact("Series, slots, reminders and reports use `Clinic.zone`. Left: the front desk, old bookings, the feed.")
    _explore(log, "toLocaleTimeString", SCREENS)
    _change_each(
        log, SCREENS, "const label = start.toLocaleTimeString();", "const label = formatTime(start, clinic.zone);"
    )
    log.step(_vitest(failed=2), think="The snapshots hold the old hour. Hmm, but the grid really is one row short.")
    _change_each(log, SCREENS[:2], "const hours = 24;", "const hours = hoursInDay(day, clinic.zone);")
    log.step(_vitest(), plan_after(3, TASKS))
    _answer(log, "The calendar now shows the clinic's time wherever it is opened, and draws days of 23 and 25 hours.")
    log.turn("Show the zone in the header, but only when it differs from the browser's.")
    badge = "<WeekTitle />\n{clinic.zone !== browserZone && <ZoneBadge zone={clinic.zone} />}"
    _change_each(log, [WEEK_GRID], "<WeekTitle />", badge)
    log.step(_vitest())
    _answer(log, "Done. Someone in London now sees “Berlin time” beside the week's dates.")


def _move_old_bookings(log: DshLog) -> None:
    command = f"{SRC}/appointments/management/commands/realign_series.py"
    log.turn("Bookings that already exist are still an hour off. Write a command that moves them, with a dry run.")
    _explore(log, "bulk_update", [*APPOINTMENTS, SERIES, *NOTIFICATIONS])
    log.step(write(command, _source(command)), write(f"{TESTS}/test_realign.py", _test_file("dry_run", "past_visits")))
    log.step(
        _pytest(TESTS, 216, "past_visits"), think="It moved visits that are over. Those are records, and must stay."
    )
    _change_each(log, [command], "visits = series.visits.all()", "visits = series.visits.filter(start__gt=now())")
    log.step(_pytest(TESTS, 217))
    _answer(log, "`realign_series` moves future visits only, and `--dry-run` lists them first. All 217 tests pass.")
    log.turn("Try it on staging.")
    on_staging = "uv run manage.py realign_series --database staging"
    asks: Json = {"reason": "connects to the network", "wait_ms": 2 * MINUTE}
    log.step(
        bash(f"{on_staging} --dry-run", "Would move 1,284 visits; 6 clash.", ms=95_000, approval="allowed-once", **asks)
    )
    log.step(bash(on_staging, "Error: the user rejected this command", approval="rejected", **asks))
    _answer(log, "The dry run would move 1,284 visits, and 6 would clash with another. I have changed nothing there.")
    log.model = GPT
    log.turn("Never move one into a clash. List those for the front desk to phone.")
    _explore(log, "def overlaps", APPOINTMENTS[1:4])
    skip = "if overlaps(visit, start):\n    to_phone.append(visit)\nelse:\n    visit.move_to(start)"
    _change_each(log, [command], "visit.move_to(start)", skip)
    log.step(_pytest(TESTS, 217), plan_after(4, TASKS))
    _commit(log, "19fd3c6", "Show clinic time at the front desk, and realign old series")
    _answer(log, "Clashing visits stay where they are, and are listed with a phone number. Committed as `19fd3c6`.")


def _fix_the_feed(log: DshLog) -> None:
    log.turn("Add a page to the handbook that explains the rules.")
    _explore(log, "zone", [CLINIC, SERIES, *AVAILABILITY, *NOTIFICATIONS])
    page = "# Time zones\n\n- Store UTC.\n- Count days on the clinic's clock.\n- A skipped time moves forward.\n"
    log.step(write("docs/handbook/scheduling/time-zones.md", page))
    _answer(log, "The page gives the three rules: store UTC, count days locally, and move a skipped time forward.")
    log.model = DEEPSEEK
    log.turn("Last one: the calendar feed. Then make sure that everything is green.")
    _explore(log, "DTSTART", [FEED, *APPOINTMENTS])
    _change_each(log, [FEED], 'event.add("dtstart", visit.start)', 'event.add("dtstart", visit.start.astimezone(zone))')
    log.step(_pytest(TESTS, 215, "feed_names_its_zone", "feed_keeps_event_ids"))
    zones = "calendar = Calendar()\ncalendar.add_component(Timezone.from_tzinfo(zone))"
    _change_each(log, [FEED], "calendar = Calendar()", zones)
    log.step(
        plan_after(5, TASKS), think="The missing VTIMEZONE block explains the first failure, and probably the second."
    )
    _answer(log, "The feed now names the clinic's zone, so phones repeat a visit at the right hour. All tests pass.")


def _answer(log: DshLog, text: str) -> None:
    """End the turn, and let the user read for a while."""
    log.step(say=text).end().wait(log.random.randint(2, 14) * MINUTE)


def _explore(log: DshLog, pattern: str, paths: list[str], think: str = "") -> None:
    hits = "\n".join(f"{path}:{log.random.randint(8, 140)}" for path in paths)
    log.step(Call("grep", {"pattern": pattern}, hits, 300), think=think)
    for path in paths:
        name = PurePosixPath(path).stem
        tests = [read(f"{PROJECT}/{TESTS}/test_{name}.py", _test_file(name))] if path.endswith(".py") else []
        log.step(read(f"{PROJECT}/{path}", _source(path)), *tests)


def _change_each(log: DshLog, paths: list[str], old: str, new: str) -> None:
    for path in paths:
        log.step(edit(f"{PROJECT}/{path}", f"{old}\n", f"{new}\n"))
    log.step(bash("git diff --stat", "\n".join(f" {path} | 2 +-" for path in paths), ms=200))


def _commit(log: DshLog, short_hash: str, message: str) -> None:
    log.step(bash(f'git add -A && git commit -m "{message}"', f"[clinic-time-zones {short_hash}] {message}", ms=600))


def _pytest(target: str, passed: int, *failing: str) -> Call:
    file = target if target.endswith(".py") else f"{target}/test_scheduling.py"
    lines = [f"FAILED {file}::test_{name} - AssertionError" for name in failing]
    counts = [f"{count} {word}" for count, word in ((len(failing), "failed"), (passed, "passed")) if count]
    ms = 2400 + 170 * passed
    lines.append(f"{', '.join(counts)} in {ms / 1000:.2f}s")
    return bash(f"cd {PROJECT} && uv run pytest {target} -q", "\n".join(lines), int(bool(failing)), ms=ms)


def _vitest(failed: int = 0) -> Call:
    counts = f"{failed} failed | {64 - failed} passed" if failed else "64 passed"
    return bash("pnpm --filter front-desk test", f"      Tests  {counts} (64)", int(bool(failed)), ms=14_000)


def _visits_table() -> str:
    """Return an output that is large enough to stand out among what filled the context."""
    visits = ((series, week) for series in range(1, 201) for week in range(1, 13))
    rows = (f"{series},berlin,week {week},{8 + series % 9}:00 UTC,booked" for series, week in visits)
    return "\n".join(["series,clinic,week,start,state", *rows])


def _source(path: str) -> str:
    """Return a few lines that could be the start of this file."""
    name = PurePosixPath(path).stem
    if path.endswith(".tsx"):
        return (
            f'import {{ useClinic }} from "@/clinic";\n\nexport function {name}() {{\n  const clinic = useClinic();\n'
        )
    imports = "from datetime import date, datetime, timedelta\n\nfrom scheduling.clinics.models import Clinic\n"
    return f'"""{name.replace("_", " ").capitalize()}."""\n\n{imports}\n\ndef {name}(clinic: Clinic, day: date):\n'


def _test_file(*names: str) -> str:
    body = "    series = weekly(berlin_clinic, at=time(9))\n    assert local_hours(series) == {9}\n"
    return "\n\n".join(f"def test_{name}(berlin_clinic):\n{body}" for name in names)
