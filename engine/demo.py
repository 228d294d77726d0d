"""`python -m engine.demo`: the showcase, in a window or as a picture."""

from engine.cli.process import start_process

if __name__ == "__main__":
    start_process()  # before the slow imports

from engine.cli.showcase import LEVEL, NAVMESH, main

__all__ = ["LEVEL", "NAVMESH", "main"]

if __name__ == "__main__":
    main()
