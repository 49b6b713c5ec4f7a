"""Checks the report's page in Chromium: page.py GVG FOLDER_FOR_SCREENSHOTS [PUBLISHED_RUNS]."""

import csv
import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from playwright.sync_api import Browser, Page, sync_playwright

HOSTILE = "<img src=x onerror=alert(1)></pre></svg><script>alert(2)</script>{{7*7}}&amp;"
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

# Each returns what is wrong, as a list.
LAYOUT = """() => {
  const wrong = [], root = document.documentElement;
  if (root.scrollWidth > root.clientWidth) wrong.push(`the page is ${root.scrollWidth} px wide`);
  for (const svg of document.querySelectorAll('figure svg')) {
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

    run("init")
    questions = work / "questions/sample.toml"
    questions.write_text(questions.read_text().replace("Which functions call late_fee", HOSTILE))
    run("run", "sample")
    (work / "sample.html").write_bytes(run("report", "sample", "--format", "html", "--transcripts"))
    return reports | {"names": work / "names/report.html", "sample": work / "sample.html"}


def open_offline(browser: Browser, file: Path, view: View) -> Page:
    page = browser.new_page(viewport={"width": view.width, "height": 900}, offline=True)
    page.emulate_media(media=view.media, color_scheme=view.scheme)
    events: list[str] = []
    page.on("request", lambda request: events.append(request.url))
    page.on("console", lambda message: events.append(message.text))
    page.on("dialog", lambda dialog: events.append(dialog.message))
    page.goto(file.as_uri())
    expect(events == [file.as_uri()], f"{file.name} loads only itself, without complaint: {events}")
    return page


def check_questions(page: Page, view: View) -> None:
    duel = page.locator(".duel", has_text=HOSTILE)
    expect(not duel.locator(".session").first.is_visible(), "a question starts folded")
    duel.locator("summary").click()
    arm, baseline = (session.bounding_box() for session in duel.locator(".session").all())
    beside = arm is not None and baseline is not None and arm["y"] == baseline["y"]
    expect(beside == (view.name != "phone"), "the arms stand side by side, except on a phone")
    for text in ["Tokens per model call", "total_owed at shed/rules.py:8", "graph returns"]:
        expect(duel.get_by_text(text).first.is_visible(), f"an open question shows {text}")


def check(page: Page, name: str, view: View) -> None:
    if name == "sample":
        check_questions(page, view)
    if name == "published":
        expect("is claude-haiku-4.5 with graph on large" in page.inner_text(".lead"), "the lead names the saving")
    else:
        expect(HOSTILE in page.inner_text("main"), "markup in a name or a prompt shows as it was typed")
    expect(page.locator("script, img").count() == 0, "no text has become an element")
    expect(page.locator("figure").count() == (4 if name == "sample" else 3), "all figures are there")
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
                    page.screenshot(path=shots / f"{name}-{view.name}.png", full_page=True)
                check(page, name, view)
                page.close()
        figures = sorted(Path(work).glob("**/figures/*.svg"))
        expect(len(figures) == 3 * len(reports) + 1, f"each report stores its figures: {figures}")
        for figure in figures:
            page = open_offline(browser, figure, VIEWS[0])
            expect(page.locator("parsererror, script").count() == 0, f"{figure} is well-formed")
            expect(page.locator("circle").count() > 0, f"{figure} has marks")
            page.close()
    print(f"{len(reports)} pages passed in {len(VIEWS)} views, and {len(figures)} figures; see {shots}")


if __name__ == "__main__":
    main()
