"""Train the shipped face space on London's development people: `python -m benchmarks.shipping.generator`."""

import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.data import rows, write_list
from biover_plugins.prototypes.space import SHIPPED

COLUMNS = ("path", "subject", "yaw", "expression", "age", "gender")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        entries = ({column: row[column] for column in COLUMNS} for row in rows("london", "development"))
        data = write_list(Path(folder, "london.csv"), entries)
        command = Path(sys.executable).with_name("biover")
        subprocess.run([command, "train", SHIPPED.with_suffix(".yaml"), data, "--out", SHIPPED], check=True)


if __name__ == "__main__":
    main()
