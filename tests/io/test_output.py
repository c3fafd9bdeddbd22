import csv
import io
import os
from pathlib import Path

import numpy as np
import pytest

from gpucd.errors import OutputError
from gpucd.io.files import check_writable, whole_file
from gpucd.io.write import write_labels


def written(nodes, labels):
    stream = io.StringIO(newline="")
    write_labels(stream, nodes, {"community": np.array(labels)})
    return stream.getvalue()


def cells(names):
    return [row[0] for row in csv.reader(io.StringIO(written(names, range(len(names))), newline=""))][1:]


def write(path, text):
    with whole_file(path) as stream:
        stream.write(text)


def test_labels_are_csv():
    assert written(range(1, 3), np.array([1, 0], dtype=np.int32)) == "node,community\n1,1\n2,0\n"
    assert written([], []) == "node,community\n"
    assert cells(range(70_000)) == [str(node) for node in range(70_000)]


def test_names_stay_as_typed():
    names = [
        "NA",
        "007",
        -5,
        "-5.5",
        "+1e3",
        "-",
        "@anna",
        "a=b",
        "a,b",
        'a"b',
        "a\nb",
        "a\rb",
        "Zoë",
        (0, 1),
    ]
    assert cells(names) == [str(name) for name in names]


def test_formulas_get_an_apostrophe():
    names = ["=1+1", "@SUM(A1)", "-2+3", "+A1", "\t=1", '=HYPERLINK("a","b")']
    assert cells(names) == ["'" + name for name in names]


def test_an_interrupted_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "labels.csv"
    write(path, "Zoë\n")
    with pytest.raises(KeyboardInterrupt), whole_file(path) as stream:
        stream.write("half")
        stream.flush()
        raise KeyboardInterrupt
    assert path.read_bytes() == "Zoë\n".encode()
    assert list(tmp_path.iterdir()) == [path]


def test_a_full_disk_leaves_nothing(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OutputError, match=r"labels\.csv: No space left"):
        write(tmp_path / "labels.csv", "text")
    assert not list(tmp_path.iterdir())


def test_permissions_and_links_are_kept(tmp_path):
    plain, path, link = tmp_path / "plain", tmp_path / "labels.csv", tmp_path / "link"
    plain.touch()
    link.symlink_to(path)
    write(link, "first")
    assert path.stat().st_mode == plain.stat().st_mode
    path.chmod(0o640)
    write(link, "second")
    assert link.is_symlink()
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("second", 0o640)


def test_a_pipe_is_written_to(tmp_path):
    path = tmp_path / "pipe"
    os.mkfifo(path)
    check_writable(path)  # must not wait for a reader
    reader = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    write(path, "text")
    assert os.read(reader, 10) == b"text"
    os.close(reader)
    assert path.is_fifo()


def test_a_redirected_descriptor_keeps_its_position(tmp_path):
    with (tmp_path / "log").open("w") as log:
        print("before", file=log, flush=True)
        write(f"/dev/fd/{log.fileno()}", "labels\n")
        print("after", file=log)
    assert (tmp_path / "log").read_text() == "before\nlabels\nafter\n"


def test_check_writable(tmp_path):
    source = tmp_path / "edges.txt"
    source.write_text("1 2\n")
    check_writable(tmp_path / "labels.csv", source)
    assert list(tmp_path.iterdir()) == [source]
    (tmp_path / "link").symlink_to(source)
    (tmp_path / "loop").symlink_to("loop")
    for path, cause in [
        (tmp_path, "is a directory"),
        (f"{tmp_path}/new/", "is a directory"),
        (tmp_path / "absent" / "labels.csv", "directory does not exist"),
        (source / "labels.csv", "Not a directory"),
        (tmp_path / "link", "is an input file"),
        (tmp_path / "loop", "symbolic links"),
        (tmp_path / ("x" * 300), "too long"),
    ]:
        with pytest.raises(OutputError, match=cause):
            check_writable(path, source)


@pytest.mark.skipif(os.geteuid() == 0, reason="root may write anywhere")
def test_a_read_only_file_is_not_replaced(tmp_path):
    path = Path(tmp_path, "labels.csv")
    path.touch(0o444)
    with pytest.raises(OutputError, match="read-only"):
        check_writable(path)
