"""A new opcode, special register or format fails here until it has a test."""

import importlib
from pathlib import Path

import pytest
from isa_rows import COVERED

from support.spec import SPEC


@pytest.mark.parametrize("table", ["opcodes", "specials", "formats"])
def test_every_row_has_a_test(table):
    for module in Path(__file__).parent.glob("test_*.py"):
        importlib.import_module(module.stem)
    assert [row["name"] for row in SPEC[table] if row["name"] not in COVERED] == []
