from playwright.sync_api import expect

from curator.marks.corrections import exclude_clips
from curator.marks.protocol import current_protocol
from curator.marks.raters import ROLES, revoke
from curator.project.database import query_rows
from curator.web.navigation import PAGES

SHOWN_BY = {"annotate": ".player", "decide": ".player"}


def test_each_role_gets_its_own_pages_and_no_other(server, visit):
    for role in ROLES:
        allowed = {name: page for name, page in PAGES.items() if ROLES.index(page.role) <= ROLES.index(role)}
        tab = visit(server.link(f"the {role}", role))
        for name, page in PAGES.items():
            tab.page.goto(f"{server.url}/{name}")
            heading = tab.page.get_by_role("heading", name=page.title, exact=True)
            if name in allowed:
                (tab.page.locator(SHOWN_BY[name]) if name in SHOWN_BY else heading).wait_for()
            else:
                tab.page.locator('.player[data-kind="mark"]').wait_for()
                assert heading.count() == 0
            expect(tab.page.get_by_test_id("stException")).to_have_count(0)
            assert role == "owner" or str(server.project.folder.parent) not in tab.page.content()


def test_a_revoked_link_stops_an_open_page_but_keeps_its_marks_waiting(server, visit):
    tab = visit(f"{server.link('rater1')}&dataset=jaffe")
    tab.showing()
    revoke(server.project, "rater1")
    tab.press("3")
    tab.sees("Your link no longer works")
    tab.sees("1 unsaved")
    assert not query_rows(server.project, "FROM marks")
    visit(server.link("rater1"), tab.page.context).is_saved()
    assert [row["label"] for row in query_rows(server.project, "FROM marks")] == ["contempt"]


def test_two_blind_raters_disagree_and_a_reviewer_decides(server, visit):
    owner = visit(server.link(page="team"))
    links = []
    for name in ("rater1", "rater2"):
        owner.fill("Name", name)
        expect(owner.page.get_by_text("?token=")).to_have_count(len(links) + 1)
        links.append(owner.page.get_by_text("?token=").last.inner_text())
    owner.page.get_by_label("Raters for each clip").fill("2")
    owner.page.get_by_text("Show the dataset's labels").click()
    owner.button("Save").click()
    owner.sees("--raters 2 --suggestions auto --hide-labels")
    assert not current_protocol(server.project).suggests

    (clip,) = query_rows(
        server.project, "FROM clips WHERE dataset = 'mmi' AND n_frames > 1 ORDER BY clip_id LIMIT 1"
    )
    others = [
        row["clip_id"]
        for row in query_rows(server.project, "FROM clips WHERE clip_id != ?", [clip["clip_id"]])
    ]
    exclude_clips(server.project, others, "owner")
    for link, peak, key in zip(links, (12, 30), "26", strict=True):
        tab = visit(link)
        name, frame = tab.showing()
        assert frame == 0 and name.startswith("Clip ")
        expect(tab.page.locator(".marks .value")).to_have_text([""] * 5)
        expect(tab.page.locator("button.ghost, .labels [aria-pressed=true]")).to_have_count(0)
        tab.go_to(peak)
        tab.press("p", key, "Enter")
        tab.sees("Nothing is left to mark")
        tab.is_saved()
    assert not query_rows(server.project, "FROM decisions")

    reviewer = visit(server.link("reviewer1", "reviewer", "review"))
    reviewer.page.get_by_role("link", name="Decide 1 clip").click()
    reviewer.sees("anger at 12")
    reviewer.press("Enter")
    reviewer.sees("Episode 1 needs a label")
    reviewer.press("6", "Enter")
    reviewer.sees("Episode 1 needs a peak")
    reviewer.page.get_by_role("button", name="happiness at 30").click()
    reviewer.press("ArrowLeft", "p", "Enter")
    reviewer.sees("Nothing is left to decide")
    reviewer.is_saved()
    (decision,) = query_rows(server.project, "SELECT label, peak_frame, label_source FROM decisions")
    assert decision == {"label": "happiness", "peak_frame": 29, "label_source": "adjudicator"}
