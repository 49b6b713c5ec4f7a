"""Checks the report's page in Chromium, and its figures outside it: page.py GVG FOLDER_FOR_SCREENSHOTS [PUBLISHED_RUNS]."""

import csv
import io
import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from PIL import Image
from playwright.sync_api import Browser, Page, sync_playwright

HOSTILE = "<img src=x onerror=alert(1)></pre></svg><script>alert(2)</script>{{7*7}}&amp;"
# What a small phone shows of a page, in pixels.
FIRST_SCREEN = 640
FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@dataclass(frozen=True)
class View:
    name: str
    width: int
    scheme: Literal["light", "dark"]
    media: Literal["screen", "print"] = "screen"


VIEWS = [
    View("light", 1200, "light"),
    View("dark", 1200, "dark"),
    View("phone", 375, "light"),
    # A4 within its margins, from a dark desktop.
    View("print", 703, "dark", "print"),
]

HEADLINES = {
    "published": "It is too early to decide on the graph:",
    "mount": "Mount the graph:",
    "sample": "No model was measured:",
}
FIGURES = {"published": 4, "names": 3, "mount": 3, "sample": 5}

# Each returns what is wrong, as a list.
LAYOUT = """() => {
  const wrong = [], root = document.documentElement;
  if (root.scrollWidth > root.clientWidth) wrong.push(`the page is ${root.scrollWidth} px wide`);
  for (const svg of document.querySelectorAll('.panel svg, .panels svg')) {
    const frame = svg.getBoundingClientRect();
    if (!frame.width) continue;
    const boxes = [...svg.querySelectorAll('text')].map(text => [text.textContent, text.getBoundingClientRect()]);
    boxes.forEach(([text, a], at) => {
      if (a.left < frame.left - 1 || a.right > frame.right + 1) wrong.push(`"${text}" leaves its chart`);
      for (const [other, b] of boxes.slice(at + 1))
        if (a.left < b.right && b.left < a.right && a.top + 2 < b.bottom && b.top + 2 < a.bottom)
          wrong.push(`"${text}" covers "${other}"`);
    });
  }
  return wrong;
}"""
CONTRAST = """() => {
  const pixel = new OffscreenCanvas(1, 1).getContext('2d', {willReadFrequently: true});
  const rgba = colour => {
    pixel.clearRect(0, 0, 1, 1); pixel.fillStyle = colour; pixel.fillRect(0, 0, 1, 1);
    return [...pixel.getImageData(0, 0, 1, 1).data];
  };
  const linear = byte => byte / 255 <= 0.04045 ? byte / 255 / 12.92 : ((byte / 255 + 0.055) / 1.055) ** 2.4;
  const light = ([r, g, b]) => 0.2126 * linear(r) + 0.7152 * linear(g) + 0.0722 * linear(b) + 0.05;
  const ground = node => {
    const own = rgba(getComputedStyle(node).backgroundColor);
    return own[3] ? own : ground(node.parentElement);
  };
  const wrong = new Set();
  for (const node of document.body.querySelectorAll(':not(title)')) {
    if (![...node.childNodes].some(child => child.nodeType === Node.TEXT_NODE && child.data.trim())) continue;
    const style = getComputedStyle(node);
    const [a, b] = [rgba(node instanceof SVGElement ? style.fill : style.color), ground(node)].map(light);
    if (Math.max(a / b, b / a) < 4.5) wrong.add(`${node.localName}.${node.classList} has too little contrast`);
  }
  return [...wrong];
}"""
CUT_TABLES = """() => [...document.querySelectorAll('.table .scroll')]
  .filter(box => box.scrollWidth > box.clientWidth + 1).map(box => `a table of ${box.closest('section').id} is cut`)"""


def expect(holds: bool, what: str) -> None:
    if not holds:
        sys.exit(f"wrong: {what}")


def make_reports(gvg: Path, published: Path | None, work: Path) -> dict[str, Path]:
    def run(*arguments: str | Path) -> bytes:
        environment = {"PATH": os.environ["PATH"], "HOME": str(work), "GVG_CACHE_DIR": str(work / "cache")}
        return subprocess.run([gvg, *arguments], cwd=work, env=environment, check=True, stdout=subprocess.PIPE).stdout

    reports = {}
    if published:
        run("report", published, "--out", "published")
        reports["published"] = work / "published/report.html"

    with (work / "names.csv").open("w", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(["model", "repo", "size", "kind", "question", "arm", "token_equiv", "correct"])
        for question in range(8):
            for arm, cost in [("grep", 900), (HOSTILE, 200 + 50 * question)]:
                rows.writerow([HOSTILE, HOSTILE, "medium", "structural", f"{HOSTILE}{question}", arm, cost, "true"])
    run("report", "names.csv", "--out", "names")

    # Invented runs of three arms. In `graph` question 7 is wrong, and costs rise with a question's number.
    with (work / "mount.csv").open("w", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(["model", "repo", "size", "kind", "question", "arm", "token_equiv", "correct"])
        for question in range(160):
            kind = "exact" if question % 2 else "structural"
            for arm, cost in [("grep", 12000), ("graph", 900 + 60 * question), ("rival", 19000)]:
                is_right = (arm, question) != ("graph", 7)
                rows.writerow(["invented", "shop", "medium", kind, f"q{question}", arm, cost, is_right])
    run("report", "mount.csv", "--out", "mount")

    run("init")
    questions = work / "questions/sample.toml"
    questions.write_text(questions.read_text().replace("Which functions call late_fee", HOSTILE))
    run("run", "sample")
    (work / "sample.html").write_bytes(run("report", "sample", "--format", "html", "--transcripts"))
    return (
        reports | {name: work / name / "report.html" for name in ["names", "mount"]} | {"sample": work / "sample.html"}
    )


def open_offline(browser: Browser, file: Path, view: View, has_scripts: bool = True) -> Page:
    page = browser.new_page(
        viewport={"width": view.width, "height": FIRST_SCREEN}, offline=True, java_script_enabled=has_scripts
    )
    page.emulate_media(media=view.media, color_scheme=view.scheme)
    events: list[str] = []
    page.on("request", lambda request: events.append(request.url))
    page.on("console", lambda message: events.append(message.text))
    page.on("dialog", lambda dialog: events.append(dialog.message))
    page.on("pageerror", lambda error: events.append(error.message))
    page.goto(file.as_uri())
    expect(events == [file.as_uri()], f"{file.name} loads only itself, without complaint: {events}")
    return page


def check_side_by_side(page: Page, view: View) -> None:
    question = page.locator(".question", has_text=HOSTILE)
    expect(not question.locator(".side").first.is_visible(), "a question starts folded")
    question.locator("summary").click()
    arm, baseline = (side.bounding_box() for side in question.locator(".side").all())
    beside = arm is not None and baseline is not None and arm["y"] == baseline["y"]
    expect(beside == (view.name != "phone"), "the arms stand side by side, except on a phone")
    for text in ["Tokens per model call", "total_owed at shed/rules.py:8", "graph returns"]:
        expect(question.get_by_text(text).first.is_visible(), f"an open question shows {text}")


def check_first_screen(page: Page, name: str) -> None:
    expect(page.inner_text(".headline").startswith(HEADLINES[name]), f"{name} starts with its decision")
    # The chart's first two shares of right answers are the baseline's and the first arm's.
    shares = page.locator("#decision svg:visible text[x='100.0%'], #decision svg:visible text[x='84.5%']")
    box = shares.filter(has_text="%").nth(1).bounding_box()
    expect(box is not None and box["y"] + box["height"] <= FIRST_SCREEN, f"{name}: the chart is on the first screen")


def listed(page: Page) -> list[str]:
    """The rows that show, each as its question and its arm."""
    rows = page.locator(".question:visible .name").all_inner_texts()
    return [f"{words[0]} {words[-1]}" for words in map(str.split, rows)]


def check_sorting_and_filtering(page: Page) -> None:
    expect(len(listed(page)) == 320 and listed(page)[0] == "q7 graph", "a disagreement comes first")
    page.get_by_label("arm", exact=True).select_option("graph")
    for heading, ascending in [("cost in arm", range(160)), ("question", range(160))]:
        for order in [ascending, reversed(ascending)]:
            page.get_by_role("button", name=heading).click()
            expect(listed(page) == [f"q{number} graph" for number in order], f"{heading} sorts as numbers, both ways")
    page.get_by_role("button", name="right in arm").click()
    expect(listed(page)[0] == "q7 graph", "the wrong answer sorts first")

    page.get_by_label("kind", exact=True).select_option("exact")
    page.get_by_label("Search").fill("Q15")
    wanted = {f"q{number} graph" for number in [15, 151, 153, 155, 157, 159]}
    expect(set(listed(page)) == wanted and page.inner_text("output") == "6 of 320", "filters combine, and are counted")
    page.get_by_label("Search").fill("")
    page.get_by_label("arm", exact=True).select_option("")
    for outcome, count in [("worse", 1), ("better", 0), ("wrong", 0), ("cheaper", 80), ("dearer", 80), ("any", 160)]:
        page.get_by_label("outcome").select_option(outcome)
        expect(len(listed(page)) == count, f"{count} exact rows have the outcome {outcome}")


def check_without_scripts(browser: Browser, file: Path) -> None:
    with_scripts, without = (open_offline(browser, file, VIEWS[0], has_scripts) for has_scripts in [True, False])
    expect(without.locator("input:visible, select:visible, button").count() == 0, "no control that cannot work shows")
    for part in ["#decision", "#why", "#trust", "#tables", ".rows"]:
        expect(without.inner_text(part) == with_scripts.inner_text(part), f"{part} is the same without scripts")
    check_side_by_side(without, VIEWS[0])
    without.locator("summary", has_text="Sensitivity").click()
    expect(without.get_by_text("as planned").is_visible(), "a folded part opens without scripts")


def check_outside_a_browser(figure: Path) -> None:
    for program in [["rsvg-convert"], [sys.executable, "-m", "cairosvg", "--format", "png"]]:
        picture = Image.open(io.BytesIO(subprocess.run([*program, figure], check=True, stdout=subprocess.PIPE).stdout))
        greys, hues = picture.convert("L").histogram(), picture.convert("RGB").convert("HSV").getchannel("S")
        white, dark = (sum(part) / sum(greys) for part in [greys[240:], greys[:100]])
        expect(white > 0.6 and 0.001 < dark < 0.1, f"{program}: {figure} has dark text on white ({white}, {dark})")
        expect(sum(hues.histogram()[100:]) > 20, f"{program}: {figure} has marks in colour")


def check(page: Page, name: str, view: View) -> None:
    if view.media == "screen" and name != "names":
        check_first_screen(page, name)
    if name == "sample":
        check_side_by_side(page, view)
    if name in ["names", "sample"]:
        expect(HOSTILE in page.inner_text("main"), "markup in a name or a prompt shows as it was typed")
    expect(page.locator("script, img").count() == 1, "no text has become an element")
    expect(page.locator("figure").count() == FIGURES[name], "all figures are there")
    page.evaluate("document.querySelectorAll('.fold').forEach(part => part.open = true)")
    for link in page.locator("nav a").all():
        expect(page.locator(str(link.get_attribute("href"))).count() == 1, "each link has its section")

    paper = page.evaluate("getComputedStyle(document.body).backgroundColor")
    expect((paper == "rgb(255, 255, 255)") == (view.name != "dark"), f"only a dark screen is dark: {paper}")
    expect(page.locator("nav").is_visible() == (view.media == "screen"), "links are not printed")
    wrong: list[str] = page.evaluate(LAYOUT) + page.evaluate(CONTRAST)
    if view.name != "phone" and name != "names":
        wrong += page.evaluate(CUT_TABLES)
    expect(not wrong, f"{name}, {view.name}: {wrong}")


def main() -> None:
    gvg, shots, *published = (Path(argument).absolute() for argument in sys.argv[1:])
    shots.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as work, sync_playwright() as playwright:
        reports = make_reports(gvg, next(iter(published), None), Path(work))
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)
        for name, file in reports.items():
            for view in VIEWS:
                page = open_offline(browser, file, view)
                if view.media == "print":
                    page.pdf(path=shots / f"{name}.pdf", format="A4")
                else:
                    page.screenshot(path=shots / f"{name}-{view.name}.png")
                check(page, name, view)
                page.close()
        check_sorting_and_filtering(open_offline(browser, reports["mount"], VIEWS[0]))
        check_without_scripts(browser, reports["sample"])
        figures = sorted(Path(work).glob("**/figures/*.svg"))
        expect(len(figures) == sum(FIGURES[name] for name in reports), f"each report stores its figures: {figures}")
        for figure in figures:
            check_outside_a_browser(figure)
    print(f"{len(reports)} pages passed in {len(VIEWS)} views, and {len(figures)} figures; see {shots}")


if __name__ == "__main__":
    main()
