"""Compares `cclosim check` with a table of verdicts. usage: check_verdicts.py CCLOSIM TABLE.tsv

The table's columns are `file`, which lies beside it, `verdict` and `min_fifo_depth`.
"""
import csv
import json
import pathlib
import subprocess
import sys


def differences(program, folder, row):
    result = subprocess.run([program, "check", folder / row["file"], "--json"],
                            stdout=subprocess.PIPE, check=False)
    is_right = row["verdict"].startswith("correct")
    if result.returncode != (0 if is_right else 1):
        yield f"the exit status is {result.returncode}"
    elif is_right:
        report = json.loads(result.stdout)
        if row["min_fifo_depth"] not in ("-", str(report["min_fifo_depth"])):
            yield f"the least FIFO depth is {report['min_fifo_depth']}"
        if "overwrites its input" in row["verdict"] and not report["overwrites_input"]:
            yield "the input is said to be kept"


def main(program, table):
    rows = list(csv.DictReader(table.read_text().splitlines(), delimiter="\t"))
    failures = [f"{row['file']}: {difference}"
                for row in rows for difference in differences(program, table.parent, row)]
    if failures or not rows:
        sys.exit("\n".join(failures) or f"{table} lists no files")
    print(f"all {len(rows)} verdicts are as listed")


if __name__ == "__main__":
    main(sys.argv[1], pathlib.Path(sys.argv[2]))
