"""The rotaverify command: one module per subcommand."""
