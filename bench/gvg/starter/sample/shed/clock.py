"""Dates. The day can be fixed, to replay what happened on it."""

import os
from datetime import date, timedelta


def today() -> date:
    fixed = os.getenv("SHED_TODAY")
    return date.fromisoformat(fixed) if fixed else date.today()


def days_from_now(days: int) -> date:
    return today() + timedelta(days=days)


def days_since(day: date) -> int:
    return max(0, (today() - day).days)
