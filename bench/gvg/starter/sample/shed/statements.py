"""A member's account, as text."""

from .fees import format_cents
from .models import Loan
from .rules import total_owed
from .store import Store


def describe_loan(loan: Loan) -> str:
    return f"{loan.tool}, due {loan.due:%d %B}"


def write_statement(store: Store, name: str) -> str:
    member = store.find_member(name)
    loans = store.loans_of(member)
    lines = [describe_loan(loan) for loan in loans]
    lines.append(f"Owed: {format_cents(total_owed(member, loans))}")
    return "\n".join(lines)
