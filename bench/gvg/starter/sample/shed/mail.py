"""Letters to members. Another program posts what lands in the outbox."""

from shed.models import Member
from shed.settings import outbox_path


class Outbox:
    def __init__(self) -> None:
        self.letters: list[str] = []

    def add_letter(self, member: Member, text: str) -> None:
        self.letters.append(f"To: {member.address}\n\nDear {member.name},\n{text}\n")

    def save(self) -> None:
        with outbox_path().open("a") as outbox:
            outbox.writelines(self.letters)
        self.letters.clear()


def send_now(member: Member, text: str) -> None:
    outbox = Outbox()
    outbox.add_letter(member, text)
    outbox.save()
