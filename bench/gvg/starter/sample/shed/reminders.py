"""The morning round of letters about overdue tools."""

from shed.fees import days_late, format_cents
from shed.fees import late_fee as fee_so_far
from shed.mail import Outbox
from shed.models import Loan
from shed.store import Store


def word_reminder(loan: Loan) -> str:
    fee = format_cents(fee_so_far(loan))
    return f"The {loan.tool} is {days_late(loan)} days late. So far that costs {fee}."


def remind_everyone(store: Store) -> int:
    outbox = Outbox()
    overdue = [loan for loan in store.loans.values() if days_late(loan) > 0]
    for loan in overdue:
        outbox.add_letter(store.find_member(loan.member), word_reminder(loan))
    outbox.save()
    return len(overdue)
