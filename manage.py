#!/usr/bin/env python
from repweb.cli import main

if __name__ == "__main__":
    main()
