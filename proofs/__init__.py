"""The claims that `rotaverify prove` checks."""

READING_ORDER: tuple[str, ...] = ()
