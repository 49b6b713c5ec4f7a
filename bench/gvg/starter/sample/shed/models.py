"""What the library keeps track of."""

from dataclasses import dataclass
from datetime import date


class Refusal(Exception):
    """The desk says no, and why."""


@dataclass
class Member:
    name: str
    address: str
    debt_cents: int = 0


@dataclass
class Loan:
    member: str
    tool: str
    due: date
    renewals: int = 0
