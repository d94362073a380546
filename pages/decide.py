"""Settle disagreements, with every rater's marks on one timeline."""

from curator.web.mounting import show_player

show_player("adjudication")
