"""The case report: one claim on one page, for an examiner to file."""
