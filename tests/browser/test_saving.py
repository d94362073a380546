from curator.project.database import query_rows
from tests.browser.storm import mark_through_a_storm


def labels(server):
    return [row["label"] for row in query_rows(server.project, "FROM marks")]


def test_no_mark_is_lost_or_doubled_when_servers_tabs_and_connections_die(server, visit):
    pressed, logged, _ = mark_through_a_storm(server, visit, n_marks=120, n_raters=2, marks_between_faults=30)
    assert sum(map(len, pressed.values())) == 120
    assert logged == pressed


def test_unsaved_marks_are_shown_and_arrive_from_any_page(server, visit):
    tab = visit(server.link(page="annotate"))
    tab.showing()
    profile = tab.page.context
    profile.set_offline(True)
    tab.press("2", "4")
    tab.sees("2 unsaved")
    tab.sees("Your marks are kept in this browser")
    tab.page.close()
    profile.set_offline(False)
    assert labels(server) == []
    with profile.expect_event("response", lambda response: "/api/marks" in response.url):
        visit(f"{server.url}/results", profile)
    assert labels(server) == ["disgust"]


def test_a_stale_tab_never_overwrites_newer_work_silently(server, visit):
    first = visit(server.link(page="annotate"))
    first.showing()
    second = visit(f"{server.url}/annotate", first.page.context)
    assert second.showing() == first.showing()
    first.press("2")
    first.is_saved()
    second.press("5")
    second.sees("was changed elsewhere")
    assert labels(server) == ["anger"]
    second.button("Use the unsaved change").click()
    second.is_saved()
    assert labels(server) == ["fear"]

    first.press("7")
    first.button("Keep the saved marks").click()
    first.is_saved()
    first.page.locator('[data-command="label fear"][aria-pressed="true"]').wait_for()
    first.press("Control+z")
    first.sees("that step is left as it is")
    assert labels(server) == ["fear"]


def test_keys_pressed_while_the_next_clip_cannot_come_change_no_other(server, visit):
    tab = visit(f"{server.link(page='annotate')}&dataset=jaffe")
    tab.showing()
    tab.page.context.set_offline(True)
    tab.press(*"222222", "5")
    tab.sees("Waiting for the next clip")
    tab.page.context.set_offline(False)
    tab.showing()
    tab.is_saved()
    assert set(labels(server)) == {"anger"}
