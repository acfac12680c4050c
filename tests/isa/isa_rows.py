"""Keeps track of which rows of the hardware's tables have a test."""

import pytest

COVERED = set()


def covers(*rows):
    """Marks a test as that of some rows. The `gpu` fixture checks that its programs name them."""
    def mark(test):
        COVERED.update(rows)
        test.covers = set(rows)
        return test
    return mark


def for_each(parameter, rows):
    """Runs a test once for each of some rows."""
    COVERED.update(rows)
    return pytest.mark.parametrize(parameter, list(rows))
