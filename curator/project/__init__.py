"""The project folder, its records, its event log and its SQL views."""
