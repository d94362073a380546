"""What is wrong with the data, with a fix beside each finding; and the audit of someone's split."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from curator.checks.checking import unchecked
from curator.checks.standing import (
    OpenFinding,
    Tally,
    exclude_file,
    excluded_clips,
    excluded_files,
    open_findings,
    tally_findings,
)
from curator.checks.table import Check, check_named
from curator.jobs import cancel_job, start_job
from curator.marks.corrections import exclude_clips, merge_subjects, merged_subjects
from curator.web import widgets
from curator.web.auditing import offer_audit
from curator.web.session import current_project, current_rater
from curator.web.text import counted, plain
from curator.web.thumbnails import Tile, thumbnail_wall

PER_PAGE = 10

project, author = current_project(), current_rater().name


def check_again() -> None:
    for job in widgets.running_jobs("check"):
        cancel_job(job)
    start_job(project, "check", dataset=dataset)


def fix_button(label: str, key: str, fix: Callable[[], None], *command: str, recheck: bool = False) -> None:
    """`recheck` is for fixes that can bring findings back, or change those of other clips."""
    with st.container(horizontal=True, vertical_alignment="center", width="content", gap="xsmall"):
        if st.button(plain(label), key=key):
            with widgets.showing_errors():
                fix()
                if recheck:
                    check_again()
                st.rerun()
        with st.popover(":material/terminal:", type="tertiary", help="The command", key=f"command-{key}"):
            widgets.show_command(*command)


def offer_fixes(finding: OpenFinding, check: Check, clips: list[str], key: str) -> None:
    if "exclude" in check.fixes:
        for clip in clips:
            fix = partial(exclude_clips, project, [clip], author, note=finding.check_name)
            label = f"Exclude {clip}" if len(clips) > 1 else "Exclude"
            fix_button(label, f"{key}-{clip}", fix, "exclude", clip, recheck=len(clips) > 1)
        if finding.path and not clips:
            file = f"{finding.dataset}/{finding.path}"
            fix_button("Exclude", key, partial(exclude_file, project, file, author), "exclude-file", file)
    first, second = finding.subject, finding.other_subject
    if (
        "merge" in check.fixes
        and first
        and second
        and first != second
        and sorted([first, second]) not in merges
    ):
        fix = partial(merge_subjects, project, first, second, author)
        fix_button("Merge the two people", f"{key}-merge", fix, "merge-subjects", first, second, recheck=True)
    if "open" in check.fixes and clips:
        widgets.link_to("annotate", "Open in the player", clip=clips[0])


def show_finding(finding: OpenFinding, check: Check) -> None:
    clips = [clip for clip in (finding.clip_id, finding.other_clip_id) if clip]
    with st.container(border=True, horizontal=True):
        if clips and finding.check_name != "unreadable":
            with st.container(width=160 * len(clips)):
                thumbnail_wall([Tile(clip, clip, finding.frame) for clip in clips])
        with st.container():
            badge = {"error": ":red-badge[error]", "warning": ":orange-badge[warning]"}.get(
                finding.severity, ""
            )
            st.markdown(f"{badge} {plain(finding.message)}")
            with st.container(horizontal=True, vertical_alignment="center"):
                offer_fixes(finding, check, clips, key=repr(finding))


def page_of(total: int, key: str) -> range:
    pages = -(-total // PER_PAGE)
    page = (
        st.number_input(f"Page, of {pages:,}", 1, pages, key=f"{key}-{pages}", width=140) if pages > 1 else 1
    )
    return range((page - 1) * PER_PAGE, min(total, page * PER_PAGE))


def show_findings(tallies: list[Tally]) -> None:
    by_name = {tally.check_name: tally for tally in tallies}
    left, right = st.columns([1, 3.4], gap="medium")
    with left:
        for name, tally in by_name.items():
            st.button(
                f"{check_named(name).title} :{'red' if tally.errors else 'gray'}-badge[{tally.findings:,}]",
                key=f"show-{name}",
                type="secondary" if name == shown_check(tallies) else "tertiary",
                on_click=st.query_params.update,
                args=[{"check": name}],
            )
    with right:
        name = shown_check(tallies)
        st.caption(check_named(name).why)
        listed = st.container()
        rows = page_of(by_name[name].findings, name)
        with listed:
            for finding in open_findings(project, datasets, name, rows):
                show_finding(finding, check_named(name))


def shown_check(tallies: list[Tally]) -> str:
    names, wanted = [tally.check_name for tally in tallies], st.query_params.get("check", "")
    return wanted if wanted in names else names[0]


def show_fixed() -> None:
    fixes: list[tuple[str, Callable[[], None], list[str]]] = [
        *(
            (
                f"Merged {a} and {b}",
                partial(merge_subjects, project, a, b, author, merged=False),
                ["merge-subjects", a, b],
            )
            for a, b in merges
        ),
        *(
            (
                f"Excluded {file}",
                partial(exclude_file, project, file, author, excluded=False),
                ["exclude-file", file],
            )
            for file in excluded_files(project)
        ),
        *(
            (
                f"Excluded {clip}",
                partial(exclude_clips, project, [clip], author, excluded=False),
                ["exclude", clip],
            )
            for clip in excluded_clips(project, datasets)
        ),
    ]
    if not fixes:
        st.info("Nothing is excluded or merged. Each fix is listed here, and can be undone.")
    for row in page_of(len(fixes), "fixed"):
        text, undo, command = fixes[row]
        with st.container(horizontal=True, vertical_alignment="center"):
            fix_button("Undo", f"undo-{command}", undo, *command, "--undo", recheck=True)
            st.write(plain(text))


st.title("Checks")
if not project.names("dataset"):
    widgets.nothing_yet("Checks look at datasets, and there is none yet.", "datasets")
with st.container(horizontal=True, vertical_alignment="center"):
    dataset = st.selectbox(
        "Dataset",
        project.names("dataset"),
        None,
        placeholder="All datasets",
        label_visibility="collapsed",
        width=220,
    )
    datasets, merges = [dataset] if dataset else project.names("dataset"), merged_subjects(project)
    st.button(
        "Run the checks", type="primary", on_click=check_again, disabled=bool(widgets.running_jobs("check"))
    )
    with st.popover("Command", type="tertiary"):
        widgets.show_command("check", *([dataset] if dataset else []))
    tallies = tally_findings(project, datasets)
    errors, total = sum(tally.errors for tally in tallies), sum(tally.findings for tally in tallies)
    st.space("stretch")
    st.markdown(
        f"**{counted(errors, 'error')}**, {counted(total - errors, 'other finding')}", width="content"
    )
with st.container():
    widgets.show_job(widgets.latest_job("check"))

found, fixed, audited = st.tabs(["Findings", "Excluded and merged", "Audit a split"])
with found:
    if notes := unchecked(project, datasets):
        st.info(plain(" ".join(notes)))
    if tallies:
        show_findings(tallies)
    elif not notes:
        st.success("The checks found nothing wrong.")
        widgets.link_to("sets")
with fixed:
    show_fixed()
with audited:
    offer_audit(datasets)
