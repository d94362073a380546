from curator.runs.training import train_run
from curator.sets.recipes import Recipe
from curator.sets.store import create_set


def test_dropped_files_are_labelled_and_the_model_is_tested_and_downloaded(server, visit, drawn):
    for dataset in ("jaffe", "mmi"):
        recipe = Recipe(datasets=[dataset], labels=["happiness", "surprise"], folds=2, balance="none")
        create_set(server.project, dataset, recipe)
    run = train_run(server.project, "jaffe")
    tab = visit(server.link(page="predict"))

    tab.page.locator("input[type=file]").set_input_files(
        [next(drawn.glob("jaffe/*.SU1.*")), next(drawn.glob("mmi/**/session.xml"))]
    )
    tab.sees("session.xml cannot be read")
    tab.page.locator("strong", has_text="surprise").wait_for()

    tab.button("Test").click()
    tab.sees("Majority baseline")
    with tab.page.expect_download() as download:
        tab.page.get_by_test_id("stDownloadButton").get_by_role("button").first.click()
    assert download.value.path().read_bytes() == run.weights_file("final").read_bytes()
