"""The one exception that this package raises for anything a user can mend."""


class PendsweepError(Exception):
    """Its message is one sentence, fit to be shown as it is."""
