"""The one exception that bad input raises."""


class InputError(ValueError):
    """Bad input. The message names the cause and reads well without a traceback."""
