import click

from reprieve import api, words
from reprieve.cli._console import fail_on, json_option, report, work


@click.command("index")
@json_option
def command(as_json: bool) -> None:
    """Bring the search index up to date with the archive."""
    done = work(api.update_index)
    text = f"Indexed {words.size(done.length)} from {words.count(done.files, 'file')}."
    value = {"files": done.files, "bytes": done.length, "problems": done.problems}
    report(as_json, value, text if done.files else "Nothing new was indexed.")
    fail_on(done.problems)
