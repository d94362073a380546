"""Adding a folder by a pattern and a table, browsing it, and opening a clip."""

from playwright.sync_api import expect

from tests.datasets.trees import write_tree


def test_a_pattern_is_previewed_as_typed_and_the_gallery_leads_to_the_player(server, visit, tmp_path):
    write_tree(
        tmp_path, ["own/ann-joy.png", "own/bob-sad.png", "own/stray.png"], {"t.csv": "id,age\nann,30\n"}
    )
    tab = visit(server.printed_link)
    page = tab.page
    tab.fill("Raw folder", str(tmp_path / "own"))
    tab.sees("no known layout")
    page.get_by_role("textbox", name="Pattern").press_sequentially("{subject}-{label}.png")
    tab.sees("2 clips of 2 named subjects")
    tab.sees("1 file, such as stray.png")
    tab.fill("Table, if you have one", str(tmp_path / "t.csv"))
    tab.sees("Subjects with no row in t.csv")
    tab.button("Add dataset").click()
    tab.sees("2 findings")

    write_tree(tmp_path, others={"all.csv": "id,age\nann,30\nbob,40\n"})
    page.locator(".st-key-add-table-own button").first.click()
    page.locator(".st-key-table-own input").fill(str(tmp_path / "all.csv"))
    tab.button("Use this table").click()
    tab.sees("1 finding")
    tab.press("Escape")

    page.get_by_role("link", name="Browse").first.click()
    pictures = page.locator(".wall a")
    expect(pictures).to_have_count(32)
    page.get_by_role("combobox", name="Label").click()
    page.get_by_role("option", name="anger").click()
    expect(pictures).to_have_count(8)
    pictures.first.click()
    tab.shows("jaffe/KA.AN1.7", 0)
    expect(page.locator(".coding")).to_contain_text("Mean ratings: anger")

    page.goto(f"{server.url}/annotate?clip=mmi/S005-001")
    tab.showing()
    expect(page.locator(".coding")).to_contain_text("Action units: 6 + 12")
    expect(page.locator(".coding")).to_contain_text("Phase: apex of 6, 12")
    tab.press("Home")
    expect(page.locator(".coding")).to_contain_text("Phase: neutral")
    expect(page.locator(".coding")).to_be_in_viewport(ratio=1)
