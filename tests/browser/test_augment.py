"""Trying an augmentation on a clip, and taking it to the Sets page."""

from playwright.sync_api import expect


def test_a_change_redraws_the_variants_and_is_kept_across_pages(server, visit):
    tab = visit(f"{server.link(page='augment')}&dataset=mmi&clip=mmi/S005-001")
    page = tab.page
    variants, received = page.locator(".variants figure"), page.get_by_alt_text("What the model receives")
    expect(variants).to_have_count(8)
    tab.sees("what djstn receives")
    original, drawn = (received.nth(number).get_attribute("src") for number in (0, 1))

    page.get_by_role("slider", name="Occlusion").press("End")
    tab.sees("occlusion = 0.6")
    expect(received.nth(1)).not_to_have_attribute("src", drawn)
    expect(received.first).to_have_attribute("src", original)

    page.get_by_role("link", name="Make a set with this").click()
    expect(page.get_by_role("heading", name="Sets", exact=True)).to_be_visible()
    tab.sees("Custom variants, with occlusion=0.6")
    tab.open_page("Augment")
    expect(variants).to_have_count(8)
    expect(page.get_by_role("slider", name="Occlusion")).to_have_value("0.6")

    page.get_by_role("combobox", name="Scheme").click()
    page.get_by_role("option", name="CCRAN 14×").click()
    expect(variants).to_have_count(14)
    expect(variants.last).to_contain_text("mirrored, -15.0°")
    page.get_by_role("radio", name="linear").click()
    tab.sees("what linear receives")
    page.get_by_role("combobox", name="Dataset").click()
    page.get_by_role("option", name="jaffe").click()
    tab.sees("Left: anger.")

    tab.fill("Find a clip", "nobody")
    tab.sees("No tracked clip has that in its name")
