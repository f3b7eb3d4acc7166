"""The one way in: everything that a front end can ask or do, by job.

Nearly every function takes a `Workspace` first, which `perform` opens for one action on one thread:

    perform(lambda workspace: restore(workspace, find_session(workspace, "3f1c")))

A failure that the user can act on is a `ReprieveError`, whose message is fit to show. Each name
is loaded when it is first used, so that a command pays only for what it calls.
"""

# mypy: implicit-reexport
# ruff: noqa: F401, I001

from reprieve.lazy import deferred_imports

with deferred_imports(globals()):
    # Running an action
    from reprieve.system.code_pages import evict as evict_code
    from reprieve.system.folders import find_folders
    from reprieve.system.heap import (
        collector_paused,
        keep_until_exit,
        give_back as give_back_memory,
        use_one_heap,
    )
    from reprieve.system.logs import start_logging
    from reprieve.system.program import own_command
    from reprieve.system.progress import Progress
    from reprieve.workspace import Workspace, perform

    # Values, and how to put them to the user
    from reprieve.conversation.export import Format
    from reprieve.conversation.captions import when as date_and_time
    from reprieve.conversation.model import Voice
    from reprieve.system.command import Command
    from reprieve.system.paths import shown

    # Archiving, and whether all is well
    from reprieve.actions.archive import archive_now
    from reprieve.actions.move import move_archive
    from reprieve.actions.verify import Finding, Verified, verify
    from reprieve.monitor.checklist import Check, ChecklistItem, Cure, Standing, checklist
    from reprieve.monitor.checklist import mirror_standing
    from reprieve.monitor.diagnostics import diagnostics
    from reprieve.monitor.doctor.results import ALLOW_NOTICES, NoticeAnswer, Probe, ProbeResult
    from reprieve.monitor.doctor.results import Verdict, conclusion
    from reprieve.monitor.doctor.run import check_computer
    from reprieve.monitor.health import Health, ReasonKind, Level, Reason
    from reprieve.monitor.health import STALE_WHEN_GUARDED, STALLED
    from reprieve.monitor.overview import most_urgent_first, session_level, totals
    from reprieve.monitor.overview import invalid_retention_files, worth_rescuing
    from reprieve.monitor.overview import kept_sessions, quitting_warning
    from reprieve.monitor.status import status
    from reprieve.workspace.activity import Event, events, note as note_activity

    # Finding and describing sessions
    from reprieve.actions.available import available, starrable
    from reprieve.actions.choose import find_archived, find_several
    from reprieve.actions.listing import Category, SessionFilter, known_labels, local_day
    from reprieve.actions.listing import lost_sessions, list_sessions, was_active
    from reprieve.actions.listing import Project, projects
    from reprieve.clients import CLIENTS
    from reprieve.sessions import describe
    from reprieve.sessions.lookup import find as find_session, find_readable, load as load_sessions
    from reprieve.sessions.lookup import reload as reload_session
    from reprieve.sessions.retirements import retirement, to_pin
    from reprieve.sessions.heading import Heading, heading
    from reprieve.sessions.session import Session, SessionKey
    from reprieve.sessions.survey import Survey, survey

    # Reading, searching and exporting
    from reprieve.actions.cat import archived_bytes
    from reprieve.actions.export import Exported, ExportOptions, export_bytes, export_name
    from reprieve.actions.export import document_of, export_to_file, export_to_folder
    from reprieve.actions.export import Subject, subjects_named, subjects_of
    from reprieve.actions.reading_place import ReadingPlace, note_reading_place, reading_place
    from reprieve.actions.search.find import search
    from reprieve.actions.search.results import Filters, FoundFile, Group, Hit, Likeness, Results
    from reprieve.actions.search.fresh import search_afresh
    from reprieve.actions.search.update import pending as unindexed_bytes, update_index
    from reprieve.sessions.open import find_readable as find_session_or_file
    from reprieve.clients.loose_files import is_file_name, open_file
    from reprieve.sessions.open import reader_of, shows_live, source_of

    # What the viewer draws
    from reprieve.conversation.export.document import Document
    from reprieve.conversation.export.markdown import as_markdown
    from reprieve.conversation.highlight import escape as escape_html, lexer_for
    from reprieve.conversation.images import UNREADABLE as UNREADABLE_IMAGE, image_bytes
    from reprieve.conversation.captions import (
        Turns,
        about_turn,
        badges,
        gist,
        opening_words,
        title_of,
        with_sight_marks,
    )
    from reprieve.conversation.markup import is_safe_link, line_html, to_html
    from reprieve.conversation.model import MARKERS, SPEECH, Entry, Kind, Part, Style, Transcript
    from reprieve.conversation.model import NOT_CONVERSATION
    from reprieve.conversation.outputs import has_preview, with_whole_outputs
    from reprieve.conversation.chunks import chunks
    from reprieve.conversation.raw import raw_records
    from reprieve.conversation.reader import Reader
    from reprieve.conversation.source import SideFiles, SideTranscript, Source
    from reprieve.conversation.styles import colours as transcript_colours, style_sheet
    from reprieve.conversation.transcript import TranscriptBuilder

    # Recall: what an assistant may look up, and switching that on
    from reprieve.actions.recall.asker import Asker
    from reprieve.actions.recall.choices import RECALL_DISCLOSURE, RecallChoices, RecallSwitch
    from reprieve.actions.recall.choices import recall_choices, set_closed, set_up_recall
    from reprieve.actions.recall.choices import RECALL_PURPOSE
    from reprieve.actions.recall.finding import QUOTATION_NOTICE, FoundMemory, FoundSession
    from reprieve.actions.recall.finding import recall_recent, recall_search
    from reprieve.actions.recall.looking import SessionCard
    from reprieve.actions.recall.memory import MemoryCard, recall_memory, recall_memory_files
    from reprieve.actions.recall.reading import Recalled, RecalledMessage
    from reprieve.actions.recall.reading import recall_session, recall_starred

    # Keeping sessions in their clients, and putting them back
    from reprieve.actions.keep import keep, release as stop_keeping
    from reprieve.actions.rescue import Rescued, rescue
    from reprieve.actions.restore.run import Restored, restore, restore_all
    from reprieve.actions.resume import Ready, check_pin, make_ready, open_client
    from reprieve.actions.retention import LONGEST_PERIOD, SUGGESTED_PERIOD, Raised, raise_period
    from reprieve.actions.retention import describe_period, describe_shortest_period
    from reprieve.actions.retention import longer_period_label
    from reprieve.capture.sources import ClientFolder
    from reprieve.clients.parts import Program
    from reprieve.clients.types import Retention

    # Lean, carried and mended copies
    from reprieve.actions.copies.lean import LeanLayout, Plan as LeanPlan
    from reprieve.actions.copies.lean import lay_out as lay_out_lean, make as make_lean
    from reprieve.actions.copies.lean import plan as plan_lean, redirect as redirect_lean
    from reprieve.actions.copies.presets import Preset as LeanPreset
    from reprieve.actions.copies.repair import repair
    from reprieve.actions.copies.targets import WEB_CHAT, TargetChoice, target_choices
    from reprieve.actions.copies.trim import BUDGET, SMALLEST_BUDGET, Options as LeanOptions

    # Titles, labels, stars, and answers to warnings
    from reprieve.actions.marks import LONGEST_LABEL, LONGEST_TITLE, relabel, retitle, star
    from reprieve.actions.marks import ask_about_archived, dismiss, leave_to_archive
    from reprieve.workspace.quiet_days import snooze

    # Memory files and checkpoints
    from reprieve.actions.checkpoints import LONGEST_CHECKPOINT_NAME, Checkpoint, Preview
    from reprieve.actions.checkpoints import checkpoints, find_checkpoint, make_checkpoint
    from reprieve.actions.checkpoints import checkpoints_of, preview_checkpoint, restore_checkpoint
    from reprieve.actions.memory import MemoryFile, find_memory, memory_file, memory_files
    from reprieve.actions.memory import copy_memory, diff_memory_now
    from reprieve.actions.memory_losses import GotBack, dismiss_memory, get_memory_back
    from reprieve.actions.memory_losses import memory_losses
    from reprieve.capture.memory_watch import MemoryLoss
    from reprieve.actions.restore.memory_files import DeletedFolder, deleted_folder, deleted_with
    from reprieve.actions.restore.memory_files import restore_deleted, restore_memory
    from reprieve.actions.find_notes import find_notes
    from reprieve.actions.memory_view import MemoryView, view_memory
    from reprieve.actions.suggestions import Suggestion, decline_suggestions
    from reprieve.actions.own_memory import Extent, add_memory, measure_memory, remove_memory

    # Erasing
    from reprieve.actions.erase.allow import allow_sessions, returned_sessions
    from reprieve.actions.erase.likely_secrets import KeptSecret, SecretsFound
    from reprieve.actions.erase.likely_secrets import likely_secrets, secrets_in
    from reprieve.actions.erase.others import accept_erasures, decline_erasures, waiting_erasures
    from reprieve.actions.erase.plan import EraseRequest
    from reprieve.actions.erase.preview import OLD_COPIES, ErasePreview, not_cleaned
    from reprieve.actions.erase.run import erase, preview_erase
    from reprieve.actions.erase.secret import LONGEST as LONGEST_SECRET

    # Mirrors and old backups
    from reprieve.actions.importing.export_files import downloads_in, is_for_import
    from reprieve.clients.data_exports import Download
    from reprieve.actions.importing.news import News as ImportNews
    from reprieve.actions.importing.plan import ImportPlan, plan as plan_import
    from reprieve.actions.importing.preview import preview as preview_import
    from reprieve.actions.importing.run import Imported, take as take_import
    from reprieve.actions.sync.access import NOT_IN_KEYRING
    from reprieve.actions.sync.add import KEY_ADVICE, Added, Request as MirrorRequest
    from reprieve.actions.sync.add import add as add_mirror, remove as remove_mirror
    from reprieve.actions.sync.add import Probed, change_access_keys, probe as probe_mirror
    from reprieve.actions.sync.location import MirrorLocation, cloud_places, locate as locate_mirror
    from reprieve.actions.sync.location import mirror_in
    from reprieve.actions.sync.now import list_mirrors, recovery_key, sync_now
    from reprieve.actions.sync.status import SAME_DISK, MirrorStatus
    from reprieve.mirrors.bucket_address import OTHER as OTHER_PROVIDER, PROVIDERS, is_bucket
    from reprieve.mirrors.bucket_address import BucketAddress
    from reprieve.mirrors.keys import Key as MirrorKey
    from reprieve.system.cloud_folders import CloudFolder
    from reprieve.workspace.settings import MirrorKind

    # Other computers, and moving from one
    from reprieve.actions.computers import rename_computer
    from reprieve.actions.migrate.fetch import fetch_for_move
    from reprieve.actions.migrate.guess import NewPlace, guess_places
    from reprieve.actions.migrate.plan import RECENT_DAYS, MigrationPlan, OldFolder, plan_migration
    from reprieve.actions.migrate.run import Migrated, MigrationChoices, migrate
    from reprieve.sessions.computers import LONGEST_COMPUTER_NAME, Computer, computers

    # Settings, and what runs by itself
    from reprieve.actions.configure import set_excluded, set_moved, set_source, set_value
    from reprieve.actions.configure import archive_folder, settings_file, sources_in_wsl
    from reprieve.actions.jobs import Job, is_due, set_up
    from reprieve.actions.safeguards import Recommendation, Safeguard, recommendations, switch_on
    from reprieve.monitor.upkeep import unattended, upkeep
    from reprieve.workspace.settings import NOTIFICATIONS, TEXT_SIZES, Mirror, Settings

    # The tray's background work
    from reprieve.monitor.loop import Interrupted, Monitor, Report, fault
    from reprieve.monitor.notifications import Notice, delivered as note_delivery
    from reprieve.monitor.tray_setup import note_fault, note_welcomed, prepare_tray, tray_lock
    from reprieve.monitor.tray_setup import is_first_run
