import io

import pytest
import zstandard

from reprieve.conversation.loose import LooseFile
from reprieve.conversation.outputs import with_whole_outputs
from reprieve.conversation.source import SideFiles
from reprieve.errors import DamageError, ReprieveError
from tests.clients.claude.reader.script import Script, preview, shown, texts
from tests.support.needs import need_links


def test_a_compressed_file_is_read_across_frames_and_seeks_both_ways(tmp_path):
    skippable = b"\x50\x2a\x4d\x18\x02\0\0\0{}"
    path = tmp_path / "a.jsonl.zst"
    path.write_bytes(skippable + zstandard.compress(b"a" * 50_000) + zstandard.compress(b"end"))
    with LooseFile(path).open() as stream:
        assert stream.seek(0, io.SEEK_END) == 50_003
        stream.seek(49_999)
        assert stream.read() == b"aend"


def test_a_damaged_compressed_file_says_where(tmp_path):
    path = tmp_path / "a.jsonl.zst"
    path.write_bytes(zstandard.compress(b"line\n") + b"not a frame")
    with LooseFile(path).open() as stream:
        assert stream.readline() == b"line\n"
        with pytest.raises(DamageError, match="past byte 5"):
            stream.read()


def test_a_folder_is_refused(tmp_path):
    with pytest.raises(ReprieveError, match="is not a file"):
        LooseFile(tmp_path).open()


def output_of(tmp_path, path):
    script = Script()
    script.call("t", "Bash", {})
    script.result("t", preview(path))
    source = LooseFile(tmp_path / "a.jsonl")
    source.path.write_bytes(script.content)
    return texts(with_whole_outputs(shown(source)[0], SideFiles(source)))


@pytest.mark.parametrize("path", ["/elsewhere/tool-results/x.txt", r"C:\Users\me\x.txt"])
def test_a_large_output_is_found_by_its_last_part(tmp_path, path):
    (tmp_path / "a/tool-results").mkdir(parents=True)
    (tmp_path / "a/tool-results/x.txt").write_text("all of it")
    assert output_of(tmp_path, path) == ["all of it"]


def test_side_files_are_found_beside_a_compressed_file_named_in_capitals(tmp_path):
    (tmp_path / "A").mkdir()
    (tmp_path / "A/x.txt").touch()
    assert LooseFile(tmp_path / "A.JSONL.ZST").side_names() == ["x.txt"]


def test_neither_a_path_in_the_transcript_nor_a_link_beside_it_is_opened(tmp_path):
    need_links()
    private = tmp_path / "private.txt"
    private.write_text("private")
    (tmp_path / "a").mkdir()
    (tmp_path / "a/private.txt").symlink_to(private)
    start, remark = output_of(tmp_path, private)
    assert start == "the start\n"
    assert remark.startswith("Only the start is shown")


def test_an_output_past_the_limit_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr("reprieve.conversation.outputs.MAX_OUTPUT", 3)
    (tmp_path / "a").mkdir()
    (tmp_path / "a/x.txt").write_text("all of it")
    assert output_of(tmp_path, "x.txt") == ["all", "Only the first 3 B are shown."]
