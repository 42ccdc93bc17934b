"""The Jinja environment, with the filters and functions that templates can use."""

from functools import cache
from typing import Any

from django.conf import settings
from django.urls import reverse
from django.utils import translation
from jinja2 import Environment, FileSystemBytecodeCache
from markupsafe import Markup

from sessions_app.formatting import (
    ansi,
    audit,
    calls,
    findings,
    git,
    labels,
    links,
    markdown,
    markup,
    numbers,
    prompt_words,
    recurring_failures,
    summary_text,
    times,
)
from sessions_app.formatting.claim_marks import mark_claims
from sessions_app.formatting.markdown_lines import markdown_line, markdown_text
from sessions_app.formatting.money import cost_html, cost_text, dollar_parts, dollars, why_unpriced
from sessions_app.formatting.shortening import short_command, short_id, short_path
from sessions_app.formatting.turn_errors import failure_reason
from sessions_app.lib.escapes import printable
from sessions_app.lib.paths import base_name, relative_to
from sessions_app.models import current_viewer, event_number_of, now_ms
from sessions_app.queries import events, notices, sessions
from sessions_app.web import charts
from sessions_app.web.common import can_change_settings
from sessions_app.web.session import excerpts
from sessions_app.web.static_files import static_url


# A page has hundreds of icons, and without the cache they would take about 4% of its time.
@cache
def icon(name: str) -> Markup:
    """Return the HTML for one of the icons that templates/icons.html defines."""
    return Markup('<svg class="icon" aria-hidden="true"><use href="#i-{}"/></svg>').format(name)


def build_environment(**options: Any) -> Environment:
    # Without this cache, each new server spends half a second on compiling templates for its first page.
    options["bytecode_cache"] = FileSystemBytecodeCache(pattern="dshviz-%s.cache")
    environment = Environment(**options, extensions=["jinja2.ext.i18n"], trim_blocks=True, lstrip_blocks=True)
    environment.install_gettext_translations(translation, newstyle=True)  # type: ignore[attr-defined]
    environment.filters.update(
        base_name=base_name,
        clock=times.clock,
        code=markdown.code_html,
        cost=cost_html,
        cost_text=cost_text,
        count=numbers.count,
        day=times.day,
        diff=markup.diff_html,
        dollars=dollars,
        duration=times.duration,
        failure_reason=failure_reason,
        first_line=markup.first_line,
        markdown=markdown.markdown_html,
        markdown_line=markdown_line,
        markdown_text=markdown_text,
        marked=markup.mark_search_terms,
        number=event_number_of,
        percent=numbers.percent,
        plain=printable,
        readable_json=calls.readable_json,
        relative_to=relative_to,
        short=numbers.short,
        short_command=short_command,
        short_id=short_id,
        short_path=short_path,
        size=numbers.file_size,
        stamp=times.stamp,
        terminal=ansi.terminal_html,
        text=events.text_of,
        turning=markup.mark_turning_phrases,
    )
    environment.globals.update(
        argument_fields=calls.argument_fields,
        audit=audit,
        chart_line=charts.line,
        compare_url=links.compare_url,
        dollar_parts=dollar_parts,
        event_url=links.event_url,
        excerpt=excerpts.excerpt,
        findings=findings,
        git=git,
        has_one_path=calls.has_one_path,
        icon=icon,
        can_change_settings=can_change_settings,
        is_hub=lambda: settings.IS_HUB,
        labels=labels,
        language=translation.get_language,
        mark_claims=mark_claims,
        notice_text=notices.notice_text,
        notices_of=notices.notices_of,
        now_ms=now_ms,
        prompt_words=prompt_words,
        recurring=recurring_failures,
        rest_of=excerpts.rest_of,
        rule_text=calls.rule_text,
        run_files=calls.fold_file_names,
        run_title=calls.fold_title,
        structure=calls.parse_output,
        session_url=links.session_url,
        short_subject=calls.short_subject,
        static=static_url,
        status_of=sessions.status_of,
        summary_text=summary_text,
        url=reverse,
        viewer=current_viewer.get,
        width=numbers.svg_width,
        why_unpriced=why_unpriced,
        with_query=links.with_query,
    )
    return environment
