from curator.exchange.releasing import release_set
from curator.marks.corrections import exclude_clips
from curator.sets.recipes import Recipe
from curator.sets.store import create_set, open_set
from tests.serving import Server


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


def test_an_empty_project_rebuilds_a_release_and_repeats_its_recipe_file(
    tracked, project, drawn, visit, tmp_path
):
    recipe = Recipe(
        datasets=["jaffe"],
        labels=["anger", "happiness"],
        folds=2,
        augmentation={"rotate": 3},
        accept_suggestions=True,
        seed=7,
    )
    made = create_set(tracked, "theirs", recipe)
    with Server(project) as server:
        tab = visit(server.link(page="sets"))
        tab.page.locator("input[type=file]").set_input_files(
            release_set(tracked, "theirs", tmp_path / "r.zip").path
        )
        tab.fill("Your copy of jaffe", str(drawn / "jaffe"))
        tab.sees(f"--root jaffe={drawn}")
        tab.button("Rebuild").click()
        tab.sees("Rebuilt the set theirs")
        tab.sees("This set was rebuilt from a release")

        tab.fill("Name", "mine")
        tab.button("From a file").click()
        tab.page.locator('input[accept*=".toml"]').set_input_files(made.folder / "recipe.toml")
        tab.sees("--seed 7")
        tab.press("Escape")
        tab.button("Create set").click()
        tab.sees("A new set from its recipe would be the same")
    assert open_set(project, "mine").recipe == recipe
