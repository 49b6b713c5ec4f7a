import os
import tempfile
import unittest
from unittest import mock

from shed import Desk, open_store
from shed.fees import late_fee
from shed.models import Refusal


class DeskTest(unittest.TestCase):
    def setUp(self) -> None:
        folder = self.enterContext(tempfile.TemporaryDirectory())
        variables = {"SHED_STORE": f"{folder}/shed.json", "SHED_TODAY": "2030-03-01"}
        self.enterContext(mock.patch.dict(os.environ, variables))
        self.desk = Desk(open_store())
        self.desk.enrol("member", "member@example.com")
        self.loan = self.desk.lend("member", "ladder")

    def test_the_days_of_grace_are_free(self) -> None:
        os.environ["SHED_TODAY"] = "2030-03-18"
        self.assertEqual(late_fee(self.loan), 75)

    def test_an_overdue_tool_cannot_be_renewed(self) -> None:
        os.environ["SHED_TODAY"] = "2030-03-16"
        with self.assertRaisesRegex(Refusal, "overdue"):
            self.desk.extend("ladder")
