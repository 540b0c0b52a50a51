"""The manual's commands print what it says, and what it points to exists."""
import re
import shlex
from pathlib import Path

import pytest

from harness import BUILD, ROOT, execute

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*/*.md"))]
FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
SOURCE_FOLDERS = {path.name for path in ROOT.iterdir() if path.is_dir()} - {"build", ".git"}


def for_each(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


def blocks(page, language):
    return [text for kind, text in FENCED.findall(page.read_text()) if kind == language]


def prose(page):
    return FENCED.sub("", page.read_text())


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def links(page):
    """Each link within the tree, as a path and an anchor."""
    without_code = re.sub(r"`[^`\n]*`", "", prose(page))
    for target in re.findall(r"\]\((?!\w+:)([^)]*)\)", without_code):
        name, _, anchor = target.partition("#")
        yield ((page.parent / name).resolve() if name else page), anchor


def exists(name):
    """`name` may have wildcards, and alternatives such as {a,b}."""
    if match := re.fullmatch(r"(.*?)\{(.*?)\}(.*)", name):
        return all(exists(match[1] + choice + match[3]) for choice in match[2].split(","))
    return any(ROOT.glob(name.rstrip("/")))


@for_each([ROOT / "README.md", ROOT / "docs/guides/getting-started.md",
           ROOT / "docs/guides/debugging.md", ROOT / "docs/guides/playing.md"])
def test_the_commands_print_what_the_page_shows(page):
    """They run in one shell. A C block that starts with a file's name is saved under that name,
    and `...` in the output stands for any part of a line."""
    transcript = "".join(blocks(page, "console"))
    if "build/dist" in transcript and not (BUILD / "dist").exists():
        pytest.skip("the archive is made on Debian")
    Path("build").symlink_to(BUILD)
    for source in blocks(page, "c"):
        Path(source.split()[1]).write_text(source)
    script = ["exec 2>&1"]
    for command in re.findall(r"^\$ (.*)", transcript, re.MULTILINE):
        script += [f"status=$?; printf '$ %s\\n' {shlex.quote(command)}; (exit $status)", command]
    output = execute("sh", "-c", "\n".join(script)).text
    expected = ".*".join(map(re.escape, transcript.split("...")))
    assert output and re.fullmatch(expected, output), output


@for_each(PAGES)
def test_links_lead_somewhere(page):
    assert [f"{path}#{anchor}" for path, anchor in links(page)
            if not path.exists() or (anchor and anchor not in anchors(path))] == []


@for_each(PAGES)
def test_named_source_files_exist(page):
    """That is, each path in backquotes that starts with one of our folders."""
    words = " ".join(re.findall(r"`([^`\n]*)`", prose(page))).split()
    paths = [word.partition("::")[0] for word in words if re.match(r"[\w.]+/", word)]
    assert [path for path in paths if path.partition("/")[0] in SOURCE_FOLDERS
            and not path.endswith(".pexe") and not re.search("[A-Z]{3}", path)
            and not exists(path)] == []


def test_the_readme_leads_to_every_page():
    assert set(PAGES[1:]) - {path for path, _ in links(PAGES[0])} == set()
