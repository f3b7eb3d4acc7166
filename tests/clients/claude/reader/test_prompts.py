import pytest

from reprieve.clients.claude.reader import ClaudeReader
from reprieve.conversation.messages import Message
from reprieve.conversation.model import Kind
from reprieve.conversation.records import moment

REFUSED = "The user doesn't want to proceed with this tool use. The tool use was rejected."
NOTE = "Note: The user's next message may contain a correction or preference."
CLARIFY = "The user wants to clarify these questions.\n    Questions asked:"


def typed_text(record):
    reader = ClaudeReader()
    items = [item for step in reader.steps(record) for item in reader.items(step)]
    said = (item for item in items if isinstance(item, Message) and item.kind is Kind.USER)
    return "".join(message.text.strip() for message in said)


def result(text, **fields):
    return user([{"type": "tool_result", "tool_use_id": "t", "content": text}], **fields)


def user(content, **fields):
    return {"type": "user", "message": {"content": content}, **fields}


def queued(mode):
    about = {"type": "queued_command", "prompt": "Hello", "commandMode": mode}
    return {"type": "attachment", "attachment": about}


@pytest.mark.parametrize(
    "record",
    [
        user("Hello"),
        user("Hello", origin={"kind": "human"}),
        user("<system-reminder>Be brief</system-reminder>\nHello"),
        user([{"type": "text", "text": t} for t in ("<ide_selection>x</ide_selection>", "Hello")]),
        user('<pasted_content id="1">\nHello\n</pasted_content>'),
        queued("prompt"),
        {"type": "queue-operation", "operation": "enqueue", "content": "Hello"},
        user("[Request interrupted by user for tool use]Hello"),
        user([{"type": "tool_result", "content": "Done"}, {"type": "text", "text": "Hello"}]),
        result(f"{REFUSED} To tell you how to proceed, the user said:\nHello"),
        result(f"{REFUSED} To tell you how to proceed, the user said:\nHello\n\n{NOTE}"),
        result("Permission for this tool use was denied. It was rejected. The user said:\nHello"),
        result(f'{REFUSED} The user said:\n{CLARIFY}\n- "A?"\n  Answer: Hello\n- "B?"\n  (No)'),
        result("User has approved your plan.\n\n## Approved Plan (edited by user):\nHello"),
        result("Thanks", toolUseResult={"questions": [{}], "answers": {"What?": "Hello"}}),
        result(
            "Thanks",
            toolUseResult={
                "questions": [{}],
                "answers": {"What?": ""},
                "annotations": {"What?": {"notes": "Hello", "preview": "Not the user's"}},
            },
        ),
    ],
)
def test_typed_text_is_the_users_own_words(record):
    assert typed_text(record) == "Hello"


@pytest.mark.parametrize(
    "text", ["Why is <system-reminder>x</system-reminder> here?", "<bash-input> is never closed"]
)
def test_a_tag_that_is_only_mentioned_stays(text):
    assert typed_text(user(text)) == text


@pytest.mark.parametrize(
    "record",
    [
        user("Hello", isMeta=True),
        user("Hello", isCompactSummary=True),
        user("Hello", origin={"kind": "task-notification"}),
        user("<command-name>/exit</command-name>\n   <command-args></command-args>"),
        user("<bash-stdout>a</bash-stdout><bash-stderr>b</bash-stderr>"),
        user(
            "<task-notification>x</task-notification>\nRead the output file to retrieve the result"
        ),
        user("[Request interrupted by user]"),
        user([{"type": "tool_result", "content": "Hello"}]),
        queued("task-notification"),
        {"type": "assistant", "message": {"content": "Hello"}},
        {"type": "queue-operation", "operation": "remove", "content": "Hello"},
        result(f"{REFUSED} STOP what you are doing."),
        result(f"{REFUSED} To tell you how to proceed, the user said:\n{CLARIFY}"),
        result(f"grep found: {REFUSED} To tell you how to proceed, the user said:\nHello"),
    ],
)
def test_the_clients_words_are_not_the_users(record):
    assert typed_text(record) == ""


@pytest.mark.parametrize(
    ("timestamp", "seconds"),
    [
        ("2001-09-09T01:46:40.500Z", 1_000_000_000.5),
        ("2001-09-09T03:46:40+02:00", 1_000_000_000),
        ("2001-09-09T01:46:40", 1_000_000_000),
        ("0001-01-01T00:00:00Z", None),
        ("soon", None),
        (5, None),
    ],
)
def test_moment(timestamp, seconds):
    assert moment({"timestamp": timestamp}) == seconds
