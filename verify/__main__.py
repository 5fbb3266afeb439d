"""`python -m verify`, the same as `rotaverify`."""

from verify.cli.main import main

if __name__ == "__main__":
    main()
