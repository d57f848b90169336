"""Reruns the accuracy tables, prints them as the docs show them, and exits with 1 on a miss."""

import argparse

import accuracy
import studies
from runner import OPTIONS

TABLES = {table.__name__: table for table in accuracy.TABLES + studies.TABLES}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", help=f"by default all of: {' '.join(TABLES)}")
    parser.add_argument("--seeds", type=int, help="for the paper's studies; by default 10")
    parser.add_argument("--precision", choices=["fp32", "bf16"], help="for the accuracy tables")
    names = parser.parse_args(namespace=OPTIONS).tables or list(TABLES)
    if unknown := set(names) - set(TABLES):
        parser.error(f"no table is named {', '.join(unknown)}")
    misses = 0
    for name in names:
        table = TABLES[name]()
        print(table, flush=True)
        misses += table.misses
    print(f"{misses} missed")
    return misses > 0


if __name__ == "__main__":
    raise SystemExit(main())
