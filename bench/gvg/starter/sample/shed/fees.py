"""What being late costs."""

from shed import clock
from shed.models import Loan
from shed.settings import GRACE_DAYS, LATE_CENTS_PER_DAY


def days_late(loan: Loan) -> int:
    return clock.days_since(loan.due)


def late_fee(loan: Loan) -> int:
    return max(0, days_late(loan) - GRACE_DAYS) * LATE_CENTS_PER_DAY


def format_cents(cents: int) -> str:
    return f"{cents // 100}.{cents % 100:02}"
