"""The command line that the three drivers share."""

import argparse
import time

from ojsnmf_nb.stored import store_result


def run(parts, description, prefix=""):
    """Compute and store `parts`: functions of the number of workers that give a table or a dict of them."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--jobs", type=int, default=-1, help="workers (default: all cores)")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts, help="the parts to compute")
    arguments = parser.parse_args()
    for part in arguments.only:
        began, tables = time.perf_counter(), parts[part](arguments.jobs)
        for name, table in tables.items() if isinstance(tables, dict) else [(part, tables)]:
            store_result(prefix + name, table)
        print(f"{prefix}{part}: {time.perf_counter() - began:.0f} s", flush=True)
