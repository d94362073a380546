"""Who marks, and what they see."""

import streamlit as st

from curator.marks.protocol import change_protocol, current_protocol, offered_labels
from curator.marks.raters import OWNER, ROLES, Rater, active_raters, invite, revoke
from curator.web import widgets
from curator.web.address import link_for
from curator.web.session import current_project, current_rater
from curator.web.text import plain

SUGGESTIONS = {"auto": "With one rater", "show": "Always", "hide": "Never"}

project, me = current_project(), current_rater()


def show_person(person: Rater) -> None:
    name, role, link, end = st.columns([2, 2, 7, 1], vertical_alignment="center")
    name.write(f"**{plain(person.name)}**")
    is_fixed = person.name in (OWNER, me.name)
    key = f"{person.name}-{person.role}"
    chosen = role.selectbox(
        "Role", ROLES, ROLES.index(person.role), key=key, disabled=is_fixed, label_visibility="collapsed"
    )
    if chosen != person.role:
        invite(project, person.name, chosen, me.name)
        st.rerun()
    if not is_fixed:
        link.code(link_for(project, person), language=None)
        if end.button("Revoke", f"revoke-{key}", help="Ends their link at once. Their marks stay."):
            revoke(project, person.name, me.name)
            st.rerun()


def invite_form() -> None:
    with st.form("invite", clear_on_submit=True, border=False), widgets.showing_errors():
        first, second, third = st.columns([2, 2, 8], vertical_alignment="bottom")
        name, role = first.text_input("Name"), second.selectbox("Role", ROLES)
        if third.form_submit_button("Invite", type="primary"):
            invite(project, name, role, me.name)
            st.rerun()
    st.caption(
        "An annotator can only mark clips, and sees nobody else's marks. A reviewer also sees all marks and "
        "decides. An owner can do everything. From another machine, a link needs a tunnel or TLS: see "
        "`curator serve --help`."
    )
    widgets.show_command("invite", "NAME", "--role", "annotator")


def protocol_form() -> None:
    protocol, offered = current_protocol(project), offered_labels(project)
    with st.form("protocol", border=False), widgets.showing_errors():
        first, second, third = st.columns([2, 4, 6], vertical_alignment="bottom")
        raters = first.number_input("Raters for each clip", 1, 100, protocol.raters_per_clip)
        suggestions = second.segmented_control(
            "Show suggested frames",
            SUGGESTIONS,
            default=protocol.suggestions,
            required=True,
            format_func=SUGGESTIONS.__getitem__,
            help="Two raters who accept one suggestion agree by construction.",
        )
        show_labels = third.toggle("Show the dataset's labels and the clips' names", protocol.show_labels)
        labels = st.multiselect(
            "Labels, in the order of the keys 1 to 9", offered, offered, accept_new_options=True
        )
        if st.form_submit_button("Save", type="primary"):
            # An untouched list stays open to the labels of datasets that are added later.
            edited = {"labels": labels} if labels != offered else {}
            protocol = change_protocol(
                project,
                me.name,
                raters_per_clip=raters,
                suggestions=suggestions,
                show_labels=show_labels,
                **edited,
            )
            st.toast("Saved. Raters see it when they next load the page.")
    widgets.show_command(
        *("protocol", "--raters", protocol.raters_per_clip, "--suggestions", protocol.suggestions),
        "--show-labels" if protocol.show_labels else "--hide-labels",
        *(["--labels", ",".join(protocol.labels)] if protocol.labels else []),
    )


st.title("Team")
for person in active_raters(project):
    show_person(person)
invite_form()
st.header("How clips are marked")
protocol_form()
