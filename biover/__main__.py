"""`python -m biover`, for where the command is not on the path."""

from biover.cli import main

if __name__ == "__main__":
    main()
