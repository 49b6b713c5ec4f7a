"""What the committee decides, and what the machine provides."""

import os
from pathlib import Path

LOAN_DAYS = 14
GRACE_DAYS = 2
MAX_RENEWALS = 3
MAX_OPEN_LOANS = 5
LATE_CENTS_PER_DAY = 75
DEBT_LIMIT_CENTS = 1200


def store_path() -> Path:
    return Path(os.environ.get("SHED_STORE", "shed.json"))


def outbox_path() -> Path:
    # It lies beside SHED_STORE unless it is given a place of its own.
    chosen = os.environ.get("SHED_OUTBOX")
    return Path(chosen) if chosen else store_path().with_name("outbox.txt")
