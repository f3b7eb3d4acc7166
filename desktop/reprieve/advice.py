"""What to do next, where that differs between the window and a terminal.

A message holds the window's words, and a command swaps them for its own as it prints. So a
message that one process stores reads rightly in any other, and the window never shows a command.
Each “name” in the window's words is the text of a button or of a line in a menu.
"""

IN_TERMINAL: dict[str, str] = {}
"""The terminal's words, by the window's."""


def _either(window: str, terminal: str) -> str:
    IN_TERMINAL[window] = terminal
    return window


def for_terminal(message: str) -> str:
    for window, terminal in IN_TERMINAL.items():
        message = message.replace(window, terminal)
    return message


def for_window(printed: str) -> str:
    """The reverse, for what a command printed or an earlier release noted."""
    for window, terminal in IN_TERMINAL.items():
        printed = printed.replace(terminal, window)
    return printed


# The archive
ARCHIVE = _either("Choose “Archive now” in the Archive menu.", "Run “reprieve archive”.")
START = _either("Start Reprieve to catch up.", "Start Reprieve, or run “reprieve archive”.")
START_NEW = _either(
    "If it is gone for good, choose “Start a new archive…”.",
    "If it is gone for good, run “reprieve archive --start-new”.",
)
CHECK = _either(
    "Reprieve checks it by itself, or you can have that done now.",
    "Reprieve checks it by itself while it is running, or you can run “reprieve verify”.",
)
REPAIR = _either(
    "Choose “Repair” at the top of the main window.", "Run “reprieve verify --repair”."
)
WHAT_REPAIR_DOES = _either(
    "Repair restores what it can from other copies.",
    "Repair restores what it can from other copies: run “reprieve verify --repair”.",
)
INDEX = _either("Reprieve builds it again by itself.", "Run “reprieve index” to build it again.")
SOURCES = _either(
    "The Settings page shows where Reprieve looks.", "“reprieve status” shows where Reprieve looks."
)
REPORT = _either(
    "Please report this, with what “Copy diagnostics” gives.",
    "Please report this, with the output of “reprieve diagnostics”.",
)

# Sessions
LIST = _either("The list of sessions shows them all.", "“reprieve list” shows them all.")
LOST = _either(
    "“Lost” shows what is left of it, and “Import an old backup…” may find it.",
    "“reprieve lost” shows what is left of it, and “reprieve import” may find it in an old backup.",
)
RESTORE_TO_PROJECT = _either(
    "If it does not open there, choose “Restore to another folder…”.",
    "If the command fails there, restore it to that folder (--project).",
)
CARRY = _either(
    "“Continue in…” carries it to another client.",
    "“reprieve lean ID --to CLIENT” carries it to another client.",
)
CARRY_ANY = _either(
    "“Continue in…” carries one to another client.",
    "“reprieve lean ID --to CLIENT” carries one to another client.",
)
CARRY = _either(
    "“Continue in…” takes it to another client. You can also export it.",
    "“reprieve lean --to” takes it to another client. You can also export it.",
)
UNPIN = _either("Continue without pinning it.", "Leave out --pin.")
PICK_MESSAGE = _either(
    "Pick the message in the conversation again.",
    "“reprieve search --json” gives the ids of messages.",
)
OVERWRITE = _either("Export it under another name.", "Choose another name, or --force.")

# Memory
LIST_MEMORY = _either("The Memory page shows them all.", "“reprieve memory list” shows them all.")
LIST_CHECKPOINTS = _either(
    "The Memory page lists the checkpoints.", "“reprieve memory checkpoint” lists them."
)
GET_MEMORY_BACK = _either(
    "“Get it back” puts that in its place.",
    "Run “reprieve memory restore --lost” to get it back, or “reprieve dismiss” with its path.",
)
GET_ALL_MEMORY_BACK = _either(
    "“Get them back” puts those in their places.",
    "Run “reprieve memory restore --lost” to get them back, or “reprieve dismiss” with a path.",
)
RESTORE_MEMORY_TO = _either(
    "“Save a copy…” puts it where you choose.",
    "Name a place for it with “reprieve memory restore --to”.",
)
MISSING_MEMORY = _either(
    "Connect its drive. The Memory page can also restore it, or stop archiving it.",
    "Connect its drive, restore it from the Memory page, "
    "or stop archiving it with “reprieve memory add --remove”.",
)

# Erasing
ERASE_AGAIN = _either(
    "Choose “Erase a secret…” on the Safety page again", "Run “reprieve erase --text” again"
)
LIST_SECRETS = _either(
    "“Secrets” on the Safety page lists them, and erases them.",
    "“reprieve erase --secrets” lists them.",
)
FINISH_ERASE = _either(
    "Reprieve goes on with it by itself.",
    "Reprieve goes on with it by itself, or you can run “reprieve archive”.",
)
WITH_COPIES = _either("Tick “Erase the copies too” for those.", "Add --copies to erase those too.")
ANSWER_ERASURES = _either(
    "“Review…” shows what would go, and lets you accept or decline.",
    "“reprieve erase --waiting” shows what would go. Then run “reprieve mirror sync” with "
    "--accept-erasures or --decline-erasures.",
)
ERASED_IS_BACK = _either(
    "Choose “Erase again…”, or “Archive it again”.",
    "Erase it again, or run “reprieve erase --allow” with its id to have it archived.",
)
IMPORT_ERASED = _either(
    "Tick “Bring back what I erased” to import them.",
    "To import one, name it with --erased.",
)
ARCHIVE_MEMORY_AGAIN = _either(
    "Adding it on the Memory page archives it again.",
    "“reprieve memory add” archives it again.",
)
CLEAN_MIRRORS = _either(
    "The next sync does that, or “Sync now” on the Safety page.",
    "The next sync does that: run “reprieve mirror sync”.",
)

# Mirrors
LIST_MIRRORS = _either("The Safety page shows them all.", "“reprieve mirror list” shows them all.")
ADD_AS_GIT = _either("Add it as a git repository instead.", "Add it as one, with --git.")
ALLOW_HTTP = _either(
    "If you trust the network, tick “Allow plain HTTP”.",
    "If you trust the network, add --allow-http.",
)
GIVE_ACCESS_KEYS = _either(
    "Fill in the access key ID and the secret key.",
    "Add --ask-token to type them, or set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.",
)
SET_ACCESS_KEYS = _either(
    "Give them with “Access keys…” on the Safety page.",
    "Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or run “reprieve mirror access”.",
)
READ_MIRROR = _either(
    "“Move from another computer…” brings all that it has.",
    "Run “reprieve mirror add”, “reprieve mirror sync” and then “reprieve migrate”.",
)
SYNC = _either("“Sync now” brings it up to date.", "Start Reprieve, or run “reprieve mirror sync”.")
CHECK_MIRROR = _either(
    "On a computer that has them, choose “Check the mirrors” in the Archive menu.",
    "Run “reprieve mirror sync --check” on a machine that has them.",
)

# Moving from another computer
MIGRATE_AGAIN = _either(
    "“Move from another computer…”, in the File menu, can bring them later.",
    "Run “reprieve migrate” again, with --place, to bring them.",
)
OTHER_COMPUTERS_MEMORY = _either(
    "The Memory page has the other computer's.", "“reprieve memory list” has the other computer's."
)

# What runs by itself
SET_UP_AGAIN = {
    job: _either(f"Set {called} up again.", f"Run “reprieve setup {job}” again.")
    for job, called in (
        ("autostart", "start at login"),
        ("nightly", "the nightly job"),
        ("hooks", "the hooks"),
        ("recall", "recall"),
        ("reminder", "the reminder"),
    )
}
RECALL_FIRST = _either(
    "Switch on recall for Claude Code first.", "Run “reprieve setup recall --client claude” first."
)
NO_SCHEDULER = _either(
    "Install one, or have Reprieve start at login instead.",
    "Install one, or have your own scheduler run “reprieve run nightly”.",
)
