import io
import json
import subprocess
import sys
import zipfile
from pathlib import Path

import docx
import pytest
from fakes import BLANK, DOUBTS, RAISES

import inkstyle
from inkstyle.cli.inputs import find_inputs, match_words
from inkstyle.formats import FORMATS
from inkstyle.settings import Settings


@pytest.fixture
def run(read_command):
    return read_command


def first_word(path):
    return inkstyle.Document.model_validate_json(Path(path).read_bytes()).words[0].text


def test_version():
    result = subprocess.run([sys.executable, "-m", "inkstyle", "--version"], capture_output=True, text=True, check=True)
    assert result.stdout == f"inkstyle {inkstyle.__version__}\n"


def test_markdown_goes_to_stdout_and_nothing_to_stderr(run, write_scan):
    write_scan("a.png")
    assert run("a.png") == (0, "width100 ~~repealed~~\n", "")
    assert run("a.png --struck drop") == (0, "width100\n", "")
    assert run("a.png a.png --struck keep") == (0, "width100 repealed\n\n" * 2, "")


def test_format_dpi_and_model_are_passed_on(run, write_scan, fake_engine):
    write_scan("a.png")
    document = json.loads(run("a.png --format json --dpi 150 --model m --ocr-model o --fonts f --jobs 1")[1])
    assert (document["source"], document["pages"][0]["dpi"]) == ("a.png", 150)
    assert fake_engine.settings == [Settings(Path("m"), Path("o"), Path("f"))]


def test_the_suffix_names_the_format_unless_one_is_given(run, write_scan):
    write_scan("a.png")
    assert run("a.png -o a.docx") == run("a.png -o a.out --format json") == (0, "", "")
    assert Path("a.docx").read_bytes().startswith(b"PK")
    assert first_word("a.out") == "width100"


def test_bad_inputs_get_a_line_each_and_the_rest_are_read(run, write_scan):
    write_scan("good.png")
    Path("empty.png").touch()
    Path("cut.png").write_bytes(Path("good.png").read_bytes()[:60])
    code, out, err = run("missing.png empty.png cut.png good.png -o new/results/")
    assert (code, out) == (1, "")
    assert [line.split(" (")[0] for line in err.splitlines()] == [
        "inkstyle: missing.png: no such file",
        "inkstyle: empty.png: the file is empty",
        "inkstyle: cut.png: the image is corrupt or truncated",
    ]
    assert [path.name for path in Path("new/results").iterdir()] == ["good.md"]


def test_a_result_that_cannot_be_written_stops_no_other(run, write_scan):
    write_scan("a.png")
    write_scan("b.png")
    Path("out/a.md").mkdir(parents=True)
    code, _, err = run("a.png b.png -o out")
    assert code == 1 and "a.md: cannot be written" in err
    assert Path("out/b.md").is_file()


def test_inputs_with_one_stem_get_different_results(run, write_scan):
    for width, name in enumerate(["a.png", "a.jpg", "other/A.png", "a.png.tif"], 10):
        write_scan(name, width)
    assert run("a.png a.jpg other/A.png a.png.tif -o out/ --format json")[0] == 0
    assert {path.name: first_word(path) for path in Path("out").iterdir()} == {
        "a.png-2.json": "width10",
        "a.jpg.json": "width11",
        "A.png-3.json": "width12",
        "a.png.json": "width13",
    }


def test_a_folder_of_words_is_matched_by_stem(run, write_scan, write_words):
    write_scan("a.png")
    write_scan("b.png")
    write_words("words/b.hocr", "given")
    code, out, err = run("a.png b.png --words words")
    assert (code, out.strip(), err) == (1, "given", f"inkstyle: a.png: {Path('words/a.hocr')}: no such file\n")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("a.png b.png -o one.md", "name a folder"),
        ("a.png b.png --format html", "name a folder"),
        ("a.png b.png --words a.html", "must be a folder"),
        ("a.png --format pdf", "unknown format"),
        ("a.png -o a.xyz", "names no format"),
        ("a.png -o a.xml", "alto or page"),
        ("a.png --pages 0", "pages count from 1"),
        ("a.png --pages 3-2", "ranges run upwards"),
        ("a.png --pages one", "numbers and ranges"),
        ("a.png --track-changes -o out/", "only docx"),
        ("a.png --track-changes --struck drop -o a.docx", "cannot also drop"),
        ("a.png --resume", "add -o"),
        ("a.png --jobs 0", "jobs"),
        ("- -", "only once"),
        ("- --words -", "only once"),
        ("a.png --output=", "-o is empty"),
        ("a.png -o ./ --format png", "would replace"),
        ("a.png --dpi 0", "dpi must be"),
        ("a.png --struck hide", "hide"),
        ("a.png -o ./a.png --format json", "would replace"),
        ("a.png -o link.md", "would replace"),
        ("a.png --words a.html -o a.html", "would replace"),
        ("a.png b.png --words . -o ./ --format html", "would replace"),
    ],
)
def test_wrong_calls_exit_with_2_and_change_nothing(run, write_scan, write_words, tmp_path, arguments, message):
    Path("link.md").symlink_to(write_scan("a.png"))
    write_scan("b.png")
    write_words("a.html", "given")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    code, out, err = run(arguments)
    assert (code, out) == (2, "") and message in err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_missing_output_folder_is_found_before_reading(run, fake_engine):
    code, _, err = run("a.png -o nowhere/a.md")
    assert (code, fake_engine.settings) == (1, []) and "no folder nowhere" in err


def test_a_missing_model_is_reported_once(run, write_scan, fake_engine):
    def no_model(image):
        raise inkstyle.SetupError("no model")

    fake_engine.on_page = no_model
    write_scan("a.png")
    assert run("a.png a.png") == (1, "", "inkstyle: no model\n")


def test_a_terminal_gets_no_binary_output(run, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    code, _, err = run("a.png --format docx")
    assert code == 2 and "add -o FILE" in err


def test_a_terminal_gets_a_progress_bar(run, write_scan, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    write_scan("a.png")
    code, out, err = run("a.png")
    assert (code, out) == (0, "width100 ~~repealed~~\n") and "100%" in err


def widths(path):
    return [(page.number, page.width) for page in inkstyle.Document.load(path).pages]


def files_in(folder):
    return sorted(path.relative_to(folder).as_posix() for path in Path(folder).rglob("*") if path.is_file())


def test_only_a_lone_page_gets_every_core(run, write_scan, fake_engine):
    write_scan("a.tif", 10, 20)
    for arguments in ("a.tif", "a.tif a.tif --pages 1", "a.tif --pages 2"):
        run(f"{arguments} --jobs 3")
    assert [settings.threads for settings in fake_engine.settings] == [1, 1, 3]


def test_chosen_pages_keep_their_numbers(run, write_scan):
    write_scan("a.tif", 10, 20, 30, 40, 50)
    assert run("a.tif --pages 4-9,1-2,2 -o a.json")[0] == 0
    assert widths("a.json") == [(1, 10), (2, 20), (4, 40), (5, 50)]
    assert run("a.tif --pages 2,6-") == (1, "", "inkstyle: a.tif: there is no page 6; the last is 5\n")


def test_stdin_is_an_input(run, write_scan, monkeypatch):
    data = write_scan("a.tif", 10, 20).read_bytes()
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
    assert run("- -o out/ --format json")[0] == 0
    assert widths("out/stdin.json") == [(1, 10), (2, 20)]
    assert run("-") == (1, "", "inkstyle: stdin: the file is empty\n")


def test_a_folder_is_read_with_its_subfolders_and_without_its_other_files(run, write_scan):
    for width, name in enumerate(["in/p10.png", "in/p2.png", "in/b/p2.png", "in/.hidden.png", "in/out/old.png"], 10):
        write_scan(name, width)
    write_scan("in/q.png", 20).rename("in/q")
    Path("in/notes.txt").write_text("notes")
    Path("in/b/loop").symlink_to("..")
    assert run("in -o in/out/ --format text") == (0, "", "")
    assert files_in("in/out") == ["b/p2.txt", "old.png", "p10.txt", "p2.txt", "q.txt"]
    assert run("in --struck drop")[1].split() == ["width11", "width10", "width20", "width12", "width14"]


def test_a_folder_with_a_damaged_image_or_none_is_a_failure(run):
    Path("in").mkdir()
    assert run("in") == (1, "", "inkstyle: in: the folder holds no image or PDF\n")
    Path("in/a.JPG").write_text("not an image")
    code, _, err = run("in")
    assert code == 1 and "a.JPG: the file is corrupt" in err


def test_words_are_not_taken_from_another_subfolders_page(run, write_scan, write_words):
    write_scan("in/a/1.png")
    write_scan("in/b/1.png")
    write_words("words/a/1.hocr", "first")
    write_words("words/1.hocr", "stray")
    code, out, err = run("in --words words")
    assert (code, out.strip()) == (1, "first") and "no such file" in err


def test_a_bad_page_costs_only_itself(run, write_scan):
    write_scan("a.tif", 10, RAISES, DOUBTS, BLANK)
    code, _, err = run("a.tif -o out/ --format json")
    assert (code, files_in("out")) == (1, ["a.json"])
    assert err.splitlines() == [
        "inkstyle: a.tif: page 2: reading failed unexpectedly (ZeroDivisionError: nonsense)",
        "inkstyle: a.tif: page 3: an unknown script",
    ]
    pages = inkstyle.Document.load("out/a.json").pages
    assert [(len(page.words), len(page.problems)) for page in pages] == [(2, 0), (0, 1), (2, 1), (0, 0)]


def test_an_input_without_a_readable_page_leaves_the_old_result(run, write_scan):
    write_scan("a.png", RAISES)
    Path("a.md").write_text("old")
    assert run("a.png -o a.md")[0] == 1
    assert (Path("a.md").read_text(), files_in(".")) == ("old", ["a.md", "a.png"])


@pytest.mark.parametrize("format", FORMATS)
def test_every_format_takes_blank_and_failed_pages(run, write_scan, format):
    write_scan("a.tif", BLANK, RAISES, 100)
    code, _, err = run(f"a.tif -o out/ --format {format}")
    stems = ["a-0001", "a-0003"] if FORMATS[format].one_page else ["a"]
    assert (code, len(err.splitlines())) == (1, 1)
    assert files_in("out") == [stem + FORMATS[format].suffix for stem in stems]


def test_numbered_pages_replace_neither_an_input_nor_another_result(run, write_scan):
    write_scan("a.tif", 10, 20)
    before = write_scan("a-0002.png", 30).read_bytes()
    assert run("a.tif a-0002.png -o out/ --format png")[0] == 0
    assert files_in("out") == ["a-0002.png", "a.tif-0001.png", "a.tif-0002.png"]
    Path("b-0002.png").hardlink_to("a.tif")
    code, _, err = run("a.tif -o b.png")
    assert code == 1 and "b-0002.png is an input" in err
    assert Path("a-0002.png").read_bytes() == before and not Path("b-0001.png").exists()


def test_xml_is_the_format_of_the_given_words(run, write_scan):
    write_scan("a.png")
    assert run("a.png -o a.alto.xml")[0] == run("a.png -o a.page.xml")[0] == 0
    for name, root in (("alto", b"<alto"), ("page", b"PcGts")):
        assert run(f"a.png --words a.{name}.xml -o again.xml")[0] == 0
        assert root in Path("again.xml").read_bytes()


def test_a_password_opens_a_pdf_and_ocr_ignores_its_text(run, shared):
    Path("a.pdf").symlink_to(shared / "formats/awkward/password.pdf")
    assert run("a.pdf") == (1, "", "inkstyle: a.pdf: the PDF is encrypted and needs a password (--password)\n")
    assert run("a.pdf --password guess") == (1, "", "inkstyle: a.pdf: the password is wrong\n")
    assert run("a.pdf --password openpassword")[1].startswith("Lorem ipsum")
    assert run("a.pdf --password openpassword --ocr")[1].startswith("width")


def test_changes_are_tracked_on_request(run, write_scan):
    write_scan("a.png")
    assert run("a.png -o a.docx --track-changes")[0] == 0
    with zipfile.ZipFile("a.docx") as package:
        assert b"<w:del " in package.read("word/document.xml")


@pytest.mark.parametrize("format", FORMATS)
def test_a_folder_keeps_the_users_files_and_replaces_our_own(run, write_scan, format):
    write_scan("a.tif")
    result = Path("out/a" + FORMATS[format].suffix)
    result.parent.mkdir()
    for kept in (f"{result.name}.bak", f"{result.name}.2.bak"):
        result.write_text(kept)
        code, _, err = run(f"a.tif -o out/ --format {format}")
        assert (code, result.with_name(kept).read_text()) == (0, kept) and f"is kept as {kept}" in err
    write_scan("a.tif", 120)
    assert run(f"a.tif -o out/ --format {format}") == (0, "", "")
    assert len(list(Path("out").iterdir())) == 3


@pytest.mark.parametrize("option", ["", "--resume"])
def test_a_corrected_result_is_kept(run, write_scan, option):
    write_scan("a.png")
    run("a.png -o out/ --format json")
    Path("out/a.json").write_text(corrected := Path("out/a.json").read_text().replace("false", "true", 1))
    assert "a.json.bak" in run(f"a.png -o out/ --format json {option}")[2]
    assert Path("out/a.json.bak").read_text() == corrected != Path("out/a.json").read_text()


def test_alto_and_page_do_not_replace_each_other_in_a_folder(run, write_scan):
    write_scan("a.png")
    assert run("a.png -o out/ --format alto")[0] == run("a.png -o out/ --format page")[0] == 0
    assert "<alto" in Path("out/a.xml.bak").read_text() and "<PcGts" in Path("out/a.xml").read_text()


def test_a_word_file_is_replaced_only_if_it_is_named(run, write_scan):
    write_scan("a.png")
    docx.Document().save("a.docx")
    assert run("a.png -o a.docx") == (0, "", "")
    docx.Document().save("a.docx")
    assert "a.docx.bak" in run("a.png -o ./ --format docx")[2]


def test_words_may_come_from_stdin(run, write_scan, write_words, monkeypatch):
    write_scan("a.png")
    write_words("a.hocr", "given")
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(Path("a.hocr").read_bytes())))
    assert run("a.png --words -") == run("a.png --words a.hocr")


@pytest.mark.skipif(not Path("/dev/fd").is_dir(), reason="needs /dev/fd")
def test_descriptors_are_copied_for_the_workers(tmp_path):
    (tmp_path / "file").write_bytes(b"content")
    with (tmp_path / "file").open("rb") as stream:
        name = f"/dev/fd/{stream.fileno()}"
        found, _ = find_inputs([name], None, tmp_path)
        (words,) = match_words(found, Path(name), tmp_path)
    assert found[0].path.read_bytes() == b"content" and words.parent == tmp_path
