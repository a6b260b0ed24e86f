"""Loads infodim's stores, calls its estimator on arrays, and draws its figures. Every number comes from the program."""

from infodim.estimates import Estimate, estimate, table
from infodim.store import load

__all__ = ["Estimate", "estimate", "load", "table"]
