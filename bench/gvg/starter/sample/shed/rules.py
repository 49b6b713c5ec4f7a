"""Who may borrow and renew."""

from shed import fees, settings
from shed.models import Loan, Member, Refusal


def total_owed(member: Member, loans: list[Loan]) -> int:
    return member.debt_cents + sum(fees.late_fee(loan) for loan in loans)


def check_standing(member: Member, loans: list[Loan]) -> None:
    owed = total_owed(member, loans)
    if owed > settings.DEBT_LIMIT_CENTS:
        raise Refusal(f"settle your account first: {fees.format_cents(owed)}")


def check_may_borrow(member: Member, loans: list[Loan]) -> None:
    check_standing(member, loans)
    if len(loans) >= settings.MAX_OPEN_LOANS:
        raise Refusal("too many tools are out already")


def check_may_renew(loan: Loan) -> None:
    # An overdue tool must come back, so that late_fee() is charged and not wiped out.
    if fees.days_late(loan) > 0:
        raise Refusal("an overdue tool cannot be renewed")
    if loan.renewals >= settings.MAX_RENEWALS:
        raise Refusal("no renewals are left")
