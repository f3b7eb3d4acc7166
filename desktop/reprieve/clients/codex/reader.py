"""What each record of a Codex CLI rollout says."""

import zlib
from collections.abc import Iterator, Sequence

from reprieve.clients.codex import layout, records, speech
from reprieve.clients.codex.order import CodexOrder
from reprieve.conversation.messages import Item, Message, Rank, Step, Title, bookkeeping, unknown
from reprieve.conversation.model import Kind
from reprieve.conversation.reader import Reader
from reprieve.conversation.records import Json, moment, text_at

# Types that hold the client's state, or that repeat an item. Any other type is shown.
_RECORDS = frozenset(
    """session_meta turn_context compacted world_state token_usage_record retained_context
    inter_agent_communication_metadata""".split()  # noqa: SIM905
)
_ITEMS = frozenset(
    """message reasoning compaction compaction_summary context_compaction compaction_trigger
    configuration_update additional_tools ghost_snapshot""".split()  # noqa: SIM905
)
_EVENTS = frozenset(
    """user_message UserMessage agent_message AgentMessage agent_reasoning Reasoning Plan
    agent_reasoning_raw_content task_started task_complete token_count
    thread_rolled_back thread_name_updated thread_settings_applied thread_goal_updated
    context_compacted ContextCompaction entered_review_mode exited_review_mode EnteredReviewMode
    ExitedReviewMode exec_command_end CommandExecution patch_apply_end FileChange web_search_end
    WebSearch mcp_tool_call_end McpToolCall view_image_tool_call ImageView image_generation_end
    ImageGeneration dynamic_tool_call_request dynamic_tool_call_response DynamicToolCall
    FunctionCallOutput CollabAgentToolCall collab_agent_spawn_end collab_agent_interaction_end
    collab_waiting_end collab_close_end collab_resume_end""".split()  # noqa: SIM905
)
_FAILURES = {"turn_aborted": "Interrupted", "error": "Request failed"}


class CodexReader(Reader):
    assistant = "Codex"

    def steps(self, record: Json) -> Sequence[Step]:
        item, event, time = records.item_in(record), records.event_in(record), moment(record)
        said, text = list(speech.speech_in(record)), text_at(item, "call_id")
        identity, model, title = text, "", None
        if record.get("type") == "compacted":
            said = [speech.compaction(text_at(record, "payload", "message"))]
        elif record.get("type") == "turn_context":
            model = text_at(record, "payload", "model")
        elif name := text_at(event, "thread_name"):
            title = Title(name, Rank.NAMED)
        if first := next(iter(said), None):
            # Messages are known by their words, which a migration to a later format keeps.
            text = first.text
            if first.kind is Kind.USER:
                identity = f"user {speech.letters(text)}"
            elif first.kind is Kind.ASSISTANT and item:
                identity = f"assistant {text}"
        # Only the newest generation has ids of its own.
        id = f"{round((time or 0) * 1000):x}-{zlib.crc32(text.encode()):08x}"
        id = id if item or said or event.get("type") in _FAILURES else ""
        return (Step(record, id, time, identity, model, title=title, items=said),)

    def parse(self, step: Step) -> Iterator[Item]:
        """All but speech, which the step already has."""
        record = step.data
        item, event = records.item_in(record), records.event_in(record)
        kind = text_at(body := item or event or record, "type")
        if call := records.call_in(item):
            yield call
        elif records.is_output(item) and not _is_receipt(item):
            yield records.output_of(item)
        elif event and kind in _FAILURES:
            detail = text_at(event, "message")
            yield Message(Kind.NOTICE, "", _FAILURES[kind], detail, failed=kind == "error")
        elif kind in (_ITEMS if item else _EVENTS if event else _RECORDS) or _is_state(record):
            yield bookkeeping(text_at(record, "type") or "record", kind)
        else:
            yield unknown(kind, body, {"timestamp"})

    def recognises(self, start: Sequence[Json]) -> bool:
        return bool(layout.locate(["transcript.jsonl"], start))

    def order(self) -> CodexOrder:
        return CodexOrder()


def _is_receipt(item: Json) -> bool:
    """Whether a tool's output only repeats or confirms something that is shown as speech."""
    return item.get("name") == "goal_objective" or item.get("output") == '{"accepted":true}'


def _is_state(record: Json) -> bool:
    is_bare_state = not record or record.get("record_type") == "state"
    return is_bare_state or bool(records.header_in(record)) or _is_receipt(records.item_in(record))
