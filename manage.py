#!/usr/bin/env python
from dshviz.cli import main

if __name__ == "__main__":
    main()
