"""What a backup has of things that the user erased. It is imported only if they name it."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

from reprieve import advice, words
from reprieve.actions.erase.allow import tags_of
from reprieve.actions.importing.find import Find
from reprieve.capture.guard import Guard
from reprieve.errors import ReprieveError

ErasedFinds = Mapping[str, Sequence[Find]]
"""By the tag of their session or memory file."""


def set_apart(guard: Guard, finds: Iterable[Find]) -> tuple[list[Find], ErasedFinds]:
    """The finds that may be imported, and those that were erased."""
    others: list[Find] = []
    erased: dict[str, list[Find]] = defaultdict(list)
    for find in finds:
        subject = guard.subject_of(find.client, find.path)
        (erased[subject] if subject else others).append(find)
    return others, erased


def named(erased: ErasedFinds, names: Collection[str]) -> set[str]:
    """A name is a session's id, or what the note about the erased finds calls one."""
    subjects = set()
    for name in names:
        fitting = {s for s in erased if s in tags_of(name) or _name(erased[s]) == name.strip()}
        if not fitting:
            raise ReprieveError(
                f"The backup has nothing erased that is called “{words.one_line(name)}”. "
                "Give a session's whole id, or a name that a dry run lists."
            )
        subjects |= fitting
    return subjects


def note(erased: ErasedFinds) -> str:
    names = words.listed(sorted(words.one_line(_name(finds)) for finds in erased.values()), 10)
    return f"Not imported, since you erased them: {names}. {advice.IMPORT_ERASED}"


def _name(finds: Sequence[Find]) -> str:
    roles = (find.client.layout.role(find.path) for find in finds if find.client)
    return next((role.session for role in roles if role and role.session), finds[0].path)
