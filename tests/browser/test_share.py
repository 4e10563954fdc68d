"""From a new study to a page that works with no Python and no network."""

import nbformat
from playwright.sync_api import expect

import oddsbook as ob
from oddsbook.cli import main

HOSTILE = "</script><img src=x onerror=console.error(1)><!-- $x$ {body}"


def test_a_new_study_is_edited_checked_and_shared(offline, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    assert main(["new", "mine"]) == 0
    path = tmp_path / "mine.ipynb"
    notebook = nbformat.read(path, 4)
    assert "≈ 8.14179" in notebook.cells[2].outputs[0].text  # Neller and Presser give 8.14 for holding at 20.

    opening, imports, rule, panel = notebook.cells[:4]
    opening.source += "\n\nA bust has chance $p < \\frac16$."
    rule.source = rule.source.replace("hold=20", "hold=2")
    panel.source = (
        'ob.explore(lambda hold=2: {"bust": pig(hold).chance("bust"), "d": ob.d(hold)}, hold=(2, 3))'
    )
    calculator = nbformat.v4.new_code_cell("from oddsbook.hp41.panel import wari_panel\nwari_panel()")
    symbols = nbformat.v4.new_code_cell('from sympy.abc import p\nob.die({"$a$": p**2, "b": 1 - p**2})')
    names = nbformat.v4.new_code_cell('ob.die(["$c$", "d"])')
    notebook.cells = [opening, imports, rule, panel, calculator, symbols, names]
    nbformat.write(notebook, path)
    assert main(["check"]) == 1
    assert "10/3" in capfd.readouterr().out
    assert main(["check", "--update"]) == 0
    assert main(["check", "mine.ipynb"]) == 0
    capfd.readouterr()
    assert main(["share", "mine.ipynb"]) == 0
    stills = [line for line in capfd.readouterr().out.splitlines() if "still picture" in line]
    assert stills == ["The panel of cell [4], wari_panel(), is a still picture on the page."]

    page = offline(tmp_path / "mine.html")
    expect(page.locator("math mfrac")).to_have_count(1)
    expect(page.locator("tr", has_text="$a$").locator("math msup")).to_have_text("p2")
    expect(page.locator("td", has_text="$c$")).to_be_visible()
    expect(page.locator("main")).not_to_contain_text("\\(")
    expect(page.locator("main")).not_to_contain_text("Run All")
    still = page.locator(".ob-remark", has_text="This panel is a still picture")
    expect(still.get_by_role("link", name="JupyterLab")).to_be_visible()
    screen = page.locator(".ob-screen")
    expect(screen).to_contain_text("bust: 1/6")
    before = screen.locator("img").get_attribute("src")
    page.get_by_role("slider", name="hold").press("ArrowRight")
    expect(screen).to_contain_text("bust: 7/36")  # A 1, or a 2 and then a 1.
    assert screen.locator("img").get_attribute("src") != before
    assert screen.locator("img").evaluate("image => image.decode().then(() => image.naturalWidth)") > 0
    assert sorted(path.name for path in tmp_path.iterdir()) == ["mine.html", "mine.ipynb"]


def test_a_saved_panel_keeps_text_as_text_and_says_what_was_thinned(offline, tmp_path):
    panel = ob.explore(lambda n, word, box: f"{n} and {word}", n=(1, 3000), box="", word=["plain", HOSTILE])
    panel.controls["n"].description = HOSTILE
    panel.save(tmp_path / "page.html")
    page = offline(tmp_path / "page.html")
    page.get_by_role("slider").press("End")
    page.get_by_role("combobox").select_option(label=HOSTILE)
    expect(page.locator(".ob-text")).to_have_text(f"3000 and {HOSTILE}")
    expect(page.locator(".ob-remark")).to_contain_text(f"of the 3000 positions of {HOSTILE}")
    expect(page.locator(".ob-remark")).to_contain_text("To change box, ask its author")
    expect(page.locator("img")).to_have_count(0)


def test_with_no_javascript_a_page_shows_the_first_position(browser, tmp_path):
    panel = ob.explore(
        lambda sides=4, word=HOSTILE: {word: 1, "d": ob.d(sides)}, sides=(3, 5), word=[HOSTILE]
    )
    panel.save(tmp_path / "page.html")
    with browser.new_context(java_script_enabled=False, offline=True) as context:
        page = context.new_page()
        page.goto((tmp_path / "page.html").as_uri())
        expect(page.locator(".ob-screen")).to_contain_text(f"[sides: 4 · word: {HOSTILE}]")
        expect(page.locator(".ob-screen")).to_contain_text(f"{HOSTILE}: 1")
        expect(page.locator("img")).to_have_count(1)
        assert page.locator("img").bounding_box()["height"] > 100
