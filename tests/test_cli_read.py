import json
import subprocess
import sys
from pathlib import Path

import pytest

import inkstyle
from inkstyle.cli import main


@pytest.fixture
def run(fake_engine, tmp_path, monkeypatch, capsys):
    """Runs `inkstyle read` in the test's folder. Returns the exit code, stdout and stderr."""
    monkeypatch.chdir(tmp_path)

    def run(arguments):
        with pytest.raises(SystemExit) as stop:
            main(["read", *arguments.split()])
        return stop.value.code, *capsys.readouterr()

    return run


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
    document = json.loads(run("a.png --format json --dpi 150 --model mine")[1])
    assert (document["source"], document["pages"][0]["dpi"], fake_engine.models) == ("a.png", 150, [Path("mine")])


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
    assert (code, fake_engine.models) == (1, []) and "no folder nowhere" in err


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
