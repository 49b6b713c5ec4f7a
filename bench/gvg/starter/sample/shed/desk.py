"""The front desk: everything that changes the books."""

from shed import mail, rules
from shed.clock import days_from_now
from shed.fees import format_cents, late_fee
from shed.models import Loan, Member, Refusal
from shed.settings import LOAN_DAYS
from shed.store import Store


class Desk:
    def __init__(self, store: Store) -> None:
        self.store = store

    def enrol(self, name: str, address: str) -> None:
        member = self.store.members.setdefault(name, Member(name, address))
        self.store.save()
        mail.send_now(member, "Welcome to the shed.")

    def lend(self, name: str, tool: str) -> Loan:
        member = self.store.find_member(name)
        rules.check_may_borrow(member, self.store.loans_of(member))
        if tool in self.store.loans:
            raise Refusal(f"somebody else has it: {tool}")
        loan = Loan(name, tool, days_from_now(LOAN_DAYS))
        self.store.loans[tool] = loan
        self.store.save()
        return loan

    def extend(self, tool: str) -> Loan:
        loan = self.store.find_loan(tool)
        rules.check_may_renew(loan)
        loan.renewals += 1
        loan.due = days_from_now(LOAN_DAYS)
        self.store.save()
        return loan

    def take_back(self, tool: str) -> int:
        loan = self.store.find_loan(tool)
        member = self.store.find_member(loan.member)
        fee = late_fee(loan)
        member.debt_cents += fee
        del self.store.loans[tool]
        self.store.save()
        if fee:
            mail.send_now(member, f"The {tool} was late, which cost {format_cents(fee)}.")
        return fee
