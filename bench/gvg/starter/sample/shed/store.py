"""Members and loans, kept in one JSON file."""

import json
from dataclasses import asdict
from datetime import date
from pathlib import Path

from shed import settings
from shed.models import Loan, Member, Refusal


class Store:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.members: dict[str, Member] = {}
        self.loans: dict[str, Loan] = {}

    def find_member(self, name: str) -> Member:
        if name not in self.members:
            raise Refusal(f"nobody by that name has joined: {name}")
        return self.members[name]

    def find_loan(self, tool: str) -> Loan:
        if tool not in self.loans:
            raise Refusal(f"that tool is on the shelf: {tool}")
        return self.loans[tool]

    def loans_of(self, member: Member) -> list[Loan]:
        return [loan for loan in self.loans.values() if loan.member == member.name]

    def save(self) -> None:
        members = [asdict(member) for member in self.members.values()]
        loans = [asdict(loan) for loan in self.loans.values()]
        self.path.write_text(json.dumps({"members": members, "loans": loans}, default=str))


def open_store() -> Store:
    store = Store(settings.store_path())
    if store.path.exists():
        saved = json.loads(store.path.read_text())
        for fields in saved["members"]:
            store.members[fields["name"]] = Member(**fields)
        for fields in saved["loans"]:
            fields["due"] = date.fromisoformat(fields["due"])
            store.loans[fields["tool"]] = Loan(**fields)
    return store
