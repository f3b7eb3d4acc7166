import click

from reprieve import api, words
from reprieve.cli._console import fail_on, json_option, report, tell, work


@click.command("import")
@click.argument("path", nargs=-1, required=True)
@click.option("--dry-run", is_flag=True, help="Say what would be new, and import nothing.")
@click.option("--erased", metavar="NAME", multiple=True, help="Bring back this erased session too.")
@json_option
def command(path: tuple[str, ...], dry_run: bool, erased: tuple[str, ...], as_json: bool) -> None:
    """Take sessions and memory files from an old backup or a data export.

    PATH is a folder, a zip or tar file, one transcript, another archive, a git repository with
    all its history, or the name of a git mirror for its other branches. It may be an export of
    claude.ai or ChatGPT. Several paths are taken as the parts of one backup.
    """
    planned = work(lambda workspace: api.plan_import(workspace, *path, dry_run=dry_run))
    with planned.backup:
        planned = planned.with_erased(erased)
        if dry_run:
            news = work(lambda workspace: api.preview_import(workspace, planned))
            done = api.Imported(api.ImportNews(), problems=list(planned.backup.problems.values()))
        else:
            done = work(lambda workspace: api.take_import(workspace, planned))
            news = done.news
    notes = [*planned.notes, *filter(None, [planned.private])]
    value = {
        **_sessions(done.news),
        "files": done.versions,
        "bytes": done.length,
        "found_files": len(planned.finds),
        "new": {
            **_sessions(news),
            "memory_files": news.memory_files,
            "files": news.files,
            "marks": news.marks,
        },
        "notes": notes,
        "problems": list(map(words.storable, done.problems)),
    }
    outcome = done.text
    if dry_run and not news.is_nothing:
        outcome = f"Nothing was imported yet: {', '.join(news.lines(is_done=False))}."
    recovered = (f"  {session.id}  {session.title}" for session in news.recovered)
    report(as_json, value, f"Found {', '.join(planned.lines)}.", outcome, *recovered)
    tell(notes)
    fail_on(done.problems)


def _sessions(news: "api.ImportNews") -> dict[str, object]:
    return {
        "sessions": len(news.sessions),
        "added": [key.id for key in news.sessions],
        "recovered": [session.id for session in news.recovered],
        "extended": [session.id for session in news.extended],
    }
