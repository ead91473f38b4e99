import json
from pathlib import Path

import pytest

import oddsmith
from oddsmith.present import report as reporting
from oddsmith.present.report.folder import MANIFEST, Folder

OLD = {"index.html": b"old\n", "data/a.csv": b"a\n", "charts/a.svg": b"chart"}
NEW = {"index.html": b"new\n", "data/b.csv": b"b\n"}
STUDY = '[[question]]\nrule = "attack"\nchart = false'


def held(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file()
    }


@pytest.fixture
def out(tmp_path):
    Folder(tmp_path / "out").replace_with(OLD)
    return tmp_path / "out"


@pytest.fixture
def no_work(monkeypatch):
    monkeypatch.setattr(reporting, "contents_of", lambda *_: pytest.fail("the work began"))


def test_a_report_replaces_its_own_files_and_leaves_the_users_alone(out):
    mine = {"notes.txt": b"mine", "data/mine.csv": b"mine"}
    for name, content in mine.items():
        (out / name).write_bytes(content)
    Folder(out).replace_with(NEW)
    assert held(out) == NEW | mine | {MANIFEST: (out / MANIFEST).read_bytes()}
    assert not (out / "charts").exists()


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("report.md", "no report wrote it"),
        ("data/attack.csv", "no report wrote it"),
        ("index.html", "has been edited"),
        ("data/a.csv", "has been edited"),
        (MANIFEST, "is not a report's list"),
    ],
)
def test_a_file_that_the_user_wrote_or_edited_stops_it_before_any_work(
    report, out, no_work, name, message
):
    (out / name).write_text("my own words")
    before = held(out)
    with pytest.raises(oddsmith.BadInput, match=f"{Path(name).name}: .*{message}"):
        report(STUDY)
    assert held(out) == before


def test_a_destination_that_is_a_file_is_refused_before_any_work(report, no_work):
    with pytest.raises(oddsmith.BadInput, match="is a file, not a folder"):
        report(STUDY, out="study.toml")


def test_a_list_that_names_a_file_outside_the_folder_is_not_believed(out):
    (out.parent / "index.html").write_bytes(OLD["index.html"])
    listed = json.loads((out / MANIFEST).read_text())
    (out / MANIFEST).write_text(json.dumps({"../index.html": listed["index.html"]}))
    with pytest.raises(oddsmith.BadInput, match="is not a report's list"):
        Folder(out).replace_with(NEW)
    assert (out.parent / "index.html").exists()


def test_a_deleted_file_or_windows_line_ends_are_no_edit(out):
    (out / "data/a.csv").unlink()
    (out / "index.html").write_bytes(b"old\r\n")
    Folder(out).replace_with(NEW)
    assert (out / "index.html").read_bytes() == NEW["index.html"]


def test_a_question_that_fails_leaves_the_old_report_whole(report, out):
    before = held(out)
    with pytest.raises(oddsmith.BadInput, match="question 2"):
        report(f'{STUDY}\n{STUDY}\noutcome = "nonsense"')
    assert held(out) == before


# Four old files move out, and three new ones move in.
@pytest.mark.parametrize("moves", range(7))
@pytest.mark.parametrize("fault", [KeyboardInterrupt(), OSError(28, "No space left")], ids=repr)
def test_ctrl_c_or_a_fault_at_any_move_leaves_the_old_report_whole(out, monkeypatch, moves, fault):
    before, move, made = held(out), Path.replace, []

    def failing(source, target):
        made.append(source)
        # Ctrl-C may come just after a move has been made.
        if len(made) != moves + 1 or isinstance(fault, KeyboardInterrupt):
            move(source, target)
        if len(made) == moves + 1:
            raise fault

    monkeypatch.setattr(Path, "replace", failing)
    with pytest.raises((KeyboardInterrupt, oddsmith.BadInput)):
        Folder(out).replace_with(NEW)
    assert held(out) == before
    assert not list(out.glob("*.part"))
