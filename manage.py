#!/usr/bin/env python
"""The same program as `irlab`."""

from irlab.cli import main

if __name__ == "__main__":
    main()
