from playwright.sync_api import expect

from curator.runs.study_store import open_study
from curator.runs.tables import as_latex
from curator.sets.recipes import Recipe
from curator.sets.store import create_set


def test_a_refused_run_shows_its_cause_and_a_study_ends_in_its_table(server, visit):
    create_set(server.project, "stills", Recipe(datasets=["jaffe"], folds=2))
    tab = visit(server.link(page="train"))
    tab.sees("on a typical CPU")
    tab.page.goto(tab.page.url.partition("?")[0] + "?model=djstn")
    tab.button("Start run").click()
    tab.sees("The model needs sequences")
    tab.button("Dismiss").click()
    expect(tab.page.get_by_text("The model needs sequences")).to_have_count(0)

    tab.page.goto(tab.page.url.partition("?")[0] + "?study=leak")
    tab.button("Start study").click()
    with tab.page.expect_download() as download:
        tab.button("LaTeX").click()
    table = download.value.path().read_text()
    assert table == as_latex(open_study(server.project, "stills-leak").table()) and "NOT A RESULT" in table
