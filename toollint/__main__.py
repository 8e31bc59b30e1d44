"""The `toollint` process."""

import gc
import os

_ALLOCATIONS_BETWEEN_COLLECTIONS = 2_000_000


def main() -> None:
    """Run the command line, and exit."""
    # Nearly all that a run allocates lives until it ends, so the collector's usual pace only costs time.
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    # FAISS has threads of its own. NumPy's would only spin, on every core, while it loads.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from toollint import cli

    try:
        cli.main(prog_name="toollint")
    finally:
        gc.freeze()  # Spares Python a last pass over everything at exit.


if __name__ == "__main__":
    main()
