#!/usr/bin/env python
"""The same program as the `marubatsu` command."""

from annotation.cli import main

if __name__ == "__main__":
    main()
