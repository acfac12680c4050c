"""The hardware's tables, as `gaston spec` prints them."""

import json
import subprocess

from support import GASTON

SPEC = json.loads(subprocess.run([GASTON, "spec"], capture_output=True, check=True).stdout)
OPCODES = {row["name"]: row for row in SPEC["opcodes"]}
