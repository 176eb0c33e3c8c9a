"""The check that scripts/check_page.sh runs. usage: check_page.py INCONG"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.support.ui import Select, WebDriverWait

ROOT = Path(__file__).resolve().parent.parent
MARKUP = '</script><script>window.run = 1</script><img src=x onerror="window.run = 1"><!-- {data} &amp;'
CSS = "css selector"


def browser() -> webdriver.Chrome:
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium") or sys.exit("check_page: install chromium")
    quiet = ["gpu", "quic", "background-networking", "component-update", "sync"]
    for flag in ["headless", "no-sandbox", "no-first-run", *(f"disable-{name}" for name in quiet)]:
        options.add_argument(f"--{flag}")
    options.add_experimental_option("prefs", {"download.default_directory": os.getcwd()})
    driver = shutil.which("chromedriver") or sys.exit("check_page: install chromedriver")
    return webdriver.Chrome(options, webdriver.ChromeService(driver))


def main(incong: str) -> None:
    intact, implant, swapped = map(json.loads, (ROOT / "data" / "unseen.jsonl").read_text("utf-8").splitlines())
    implant |= {"id": 2**63 + 1, "url": "https://www.harbour.example/bridge"}
    swapped |= {"headline": f"Comet {MARKUP}", "outlet": MARKUP, "id": MARKUP, "url": "javascript:window.run = 1"}
    Path("crawl.jsonl").write_text("".join(json.dumps(article) + "\n" for article in [intact, implant, swapped]))
    subprocess.run([incong, "score", "crawl.jsonl", "--out", "scores.jsonl", "--report", "page.html"], check=True)

    with browser() as page:

        def shown(selector: str) -> list[str]:
            return [element.text for element in page.find_elements(CSS, selector) if element.is_displayed()]

        page.get(Path("page.html").absolute().as_uri())
        ranked = shown("h3")
        assert set(ranked[:2]) == {swapped["headline"], implant["headline"]} and ranked[2] == intact["headline"], ranked
        assert page.execute_script("return window.run") is None and not page.find_elements(CSS, "img")
        assert [link.get_attribute("href") for link in page.find_elements(CSS, "a")] == [implant["url"]]
        assert [text[:12] for text in shown(".paragraph[style] span")] == ["Dentists say"]
        assert {MARKUP, "harbour.example", "(other or none)"} == set(shown("td:first-child"))

        page.find_element(CSS, "#words").send_keys("GIRDERS")
        assert shown("h3") == [implant["headline"]]
        page.find_element(CSS, "#words").clear()
        Select(page.find_element(CSS, "#outlet")).select_by_index(1)
        assert shown("h3") == [swapped["headline"]]
        Select(page.find_element(CSS, "#outlet")).select_by_index(0)

        for card, mark in zip(page.find_elements(CSS, "article"), ["right", "right", "wrong"], strict=True):
            card.find_element(CSS, f"[value={mark}]").click()
        page.refresh()
        assert shown("#status") == ["3 of 3 shown; 2 of 3 marked right"]
        page.find_element(CSS, "#save").click()
        WebDriverWait(page, 30).until(lambda _: Path("marks.jsonl").exists())
        assert not page.get_log("browser")

    assert implant["id"] in [json.loads(line)["id"] for line in Path("marks.jsonl").read_text("utf-8").splitlines()]
    evaluation = json.loads(subprocess.check_output([incong, "eval", "--data", "marks.jsonl", "--json"]))
    assert evaluation["precision_at"] == [{"top": 1, "precision": 1}, {"top": 3, "precision": 2 / 3}], evaluation
    print("check_page: the page works")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        main(sys.argv[1])
