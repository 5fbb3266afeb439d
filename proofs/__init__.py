"""The claims that `rotaverify prove` checks."""
