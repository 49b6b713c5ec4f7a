"""The command line."""

import sys
from collections.abc import Callable

from shed import Desk, open_store, reminders, statements
from shed.fees import format_cents
from shed.models import Refusal


def join_command(name: str, address: str) -> str:
    Desk(open_store()).enrol(name, address)
    return f"{name} has joined"


def borrow_command(name: str, tool: str) -> str:
    desk = Desk(open_store())
    return statements.describe_loan(desk.lend(name, tool))


def renew_command(tool: str) -> str:
    desk = Desk(open_store())
    return statements.describe_loan(desk.extend(tool))


def return_command(tool: str) -> str:
    desk = Desk(open_store())
    return f"returned; the fee is {format_cents(desk.take_back(tool))}"


def remind_command() -> str:
    return f"{reminders.remind_everyone(open_store())} letters written"


def account_command(name: str) -> str:
    return statements.write_statement(open_store(), name)


COMMANDS: dict[str, Callable[..., str]] = {
    "join": join_command,
    "borrow": borrow_command,
    "renew": renew_command,
    "return": return_command,
    "remind": remind_command,
    "account": account_command,
}


def main(arguments: list[str]) -> None:
    if not arguments or arguments[0] not in COMMANDS:
        sys.exit(f"the commands are: {', '.join(COMMANDS)}")
    try:
        print(COMMANDS[arguments[0]](*arguments[1:]))
    except Refusal as refusal:
        sys.exit(str(refusal))


if __name__ == "__main__":
    main(sys.argv[1:])
