"""Claude Desktop: Cowork's transcripts, and the app's records of its sessions.

Each Cowork task has a Claude Code folder of its own. The Code tab's transcripts are Claude Code's.
"""

from reprieve.clients import claude, parts
from reprieve.clients.claude import PROGRAM
from reprieve.clients.claude_desktop import layout
from reprieve.system.command import Command
from reprieve.system.paths import inside


def _transcripts() -> "parts.Transcripts":
    from reprieve.clients.claude_desktop import transcripts

    return transcripts.TRANSCRIPTS


CLIENT = parts.Client(
    key="claude-desktop",
    name=claude.CLIENT.name,
    title="Claude Desktop",
    layout=parts.Layout(
        folder_name="Claude",
        roots=layout.roots,
        allowed=layout.ALLOWED,
        secrets=claude.CLIENT.layout.secrets,
        role=layout.role,
        locate=layout.locate,
        side_name=layout.side_name,
        folder_of=layout.task_of,
    ),
    load_transcripts=_transcripts,
    restorer=parts.Restorer(
        transcript_path=layout.transcript_path,
        side_path=layout.side_path,
        resume=lambda root, path, id, project: Command(
            ("claude", "--resume", str(inside(root, path)))
        ),
        program=PROGRAM,
        note="Start Claude Desktop again to see it there.",
    ),
)
