from curator.marks.corrections import exclude_clips
from curator.sets.store import open_set


def pick(tab, label, option):
    tab.page.get_by_role("combobox", name=label).first.click()
    tab.page.get_by_role("option", name=option, exact=True).click()
    tab.page.mouse.click(700, 100)  # Closes a list that takes several choices.


def test_a_set_is_counted_before_it_is_written_and_says_when_it_is_behind(server, visit):
    tab = visit(server.link(page="sets"))
    tab.sees("Before balancing")
    pick(tab, "Start from a recipe", "jaffe")
    tab.sees("No sample has the label disgust")
    tab.page.reload()
    pick(tab, "Merges", "anger=surprise")
    tab.sees("--merge anger=surprise")
    tab.page.get_by_text("Class weights").click()
    tab.sees("--balance weights")
    tab.fill("Name", "merged")
    tab.sees("set create merged")
    assert server.project.names("set") == []

    tab.button("Create set").click()
    tab.sees("A new set from its recipe would be the same")
    made = open_set(server.project, "merged")
    assert (made.recipe.balance, made.summary.labels) == ("weights", ["neutral", "happiness", "surprise"])
    exclude_clips(server.project, [made.samples()[0].clip_id], "ann")
    tab.page.reload()
    tab.sees("Samples dropped")
