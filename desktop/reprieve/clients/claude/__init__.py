"""Claude Code."""

import os
from pathlib import Path

from reprieve.clients import parts, places, servers
from reprieve.clients.claude import clocks, history, hooks, layout, memory, periods, settings
from reprieve.clients.types import UUID
from reprieve.system.command import Command
from reprieve.system.paths import inside

_ROOT_VARIABLE = "CLAUDE_CONFIG_DIR"


def _transcripts() -> "parts.Transcripts":
    from reprieve.clients.claude import facts, reader, writer
    from reprieve.clients.transcripts import Transcripts

    return Transcripts(
        reader.ClaudeReader(), facts.ClaudeFacts, writer.ClaudeWriter(), history.summariser_of
    )


def _roots() -> list[Path]:
    usual = Path.home() / ".claude"
    return [usual, Path(os.path.abspath(os.environ.get(_ROOT_VARIABLE) or usual))]


def _state_file(root: Path) -> Path:
    """Beside the usual folder, but inside one that the variable names."""
    usual, in_use = _roots()
    is_named = root != usual or (root == in_use and bool(os.environ.get(_ROOT_VARIABLE)))
    return (root if is_named else root.parent) / ".claude.json"


def _resume(root: Path, path: str, session: str, project: str) -> Command:
    # The client takes only a UUID as an id, but any transcript by its path.
    target = session if UUID.fullmatch(session) else str(inside(root, path))
    return Command(
        ("claude", "--resume", target),
        folder=places.if_there(project),
        env=() if root == _roots()[0] else ((_ROOT_VARIABLE, str(root)),),
    )


PROGRAM = parts.Program("Claude Code", "https://github.com/anthropics/claude-code")
CLIENT = parts.Client(
    key="claude",
    name="claude",
    title="Claude Code",
    layout=parts.Layout(
        folder_name=".claude",
        roots=_roots,
        allowed=layout.ALLOWED,
        secrets=layout.SECRETS,
        role=layout.role,
        locate=layout.locate,
        side_name=layout.side_name,
        folder_of=layout.folder_of,
        running=layout.open_sessions,
    ),
    load_transcripts=_transcripts,
    memory=parts.Memory(
        holds=layout.is_memory,
        elsewhere=memory.elsewhere,
        is_elsewhere=memory.is_in_a_project,
        instructions="CLAUDE.md",
        owner=memory.owner,
    ),
    history=parts.PromptHistory(history.prompts, history.prompted, history.pastes),
    expiry=parts.Expiry(
        periods.retention, clocks.deadlines, clocks.renew, settings.of_user, settings.with_period
    ),
    hooks=parts.Hooks(settings.of_user, hooks.with_hooks, hooks.with_reminder, hooks.is_outdated),
    servers=parts.ServerList(
        _state_file, servers.json_entry, servers.with_json_entry, {"type": "stdio"}, settings.locked
    ),
    restorer=parts.Restorer(layout.transcript_path, _resume, PROGRAM, layout.side_path),
)
