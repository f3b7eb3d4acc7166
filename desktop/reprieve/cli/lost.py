import click

from reprieve import api, words
from reprieve.cli._console import fail_on, json_option, report, tell, work

_ADVICE = (
    "The replies are gone. “reprieve export ID” prints what is left of one session, "
    "and “reprieve import PATH” looks for the rest in an old backup."
)
_PROMPTS_SHOWN = 3


@click.command("lost")
@json_option
def command(as_json: bool) -> None:
    """Show the sessions that were deleted before they could be archived."""
    found, prompts = work(api.lost_sessions)
    value, lines = [], []
    for session in found.lost:
        typed = [prompt.text for prompt in prompts[session.id]]
        value.append(_fields(session, typed))
        lines += _lines(session, typed, found.time)
    report(as_json, value, *lines)
    if not as_json:
        count = words.count(len(found.lost), "lost session")
        tell([f"{count}. {_ADVICE}" if found.lost else "No session is known to be lost."])
    fail_on([found.archive_problem] if found.archive_is_missing else [])


def _lines(session: "api.Session", prompts: list[str], now: float) -> list[str]:
    about = session.client.title, session.project, api.describe.last_activity(session, now)
    typed = [words.one_line(text, 96) for text in prompts[:_PROMPTS_SHOWN]] or [session.title]
    if len(prompts) > _PROMPTS_SHOWN:
        typed.append(f"and {len(prompts) - _PROMPTS_SHOWN:,} more")
    return [f"{session.id}  {', '.join(filter(None, about))}", *(f"  {t}" for t in typed), ""]


def _fields(session: "api.Session", prompts: list[str]) -> dict[str, object]:
    last = session.summary.last_activity
    return {
        "id": session.id,
        "project": session.project or None,
        "prompts": prompts,
        "client": session.client.name,
        "title": session.title,
        "last_activity": last and words.iso(last),
    }
