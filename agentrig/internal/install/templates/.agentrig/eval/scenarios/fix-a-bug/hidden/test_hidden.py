import unittest

from duration import parse


class HiddenTest(unittest.TestCase):
    def test_other_combinations(self):
        self.assertEqual(parse("2h5m7s"), 7507)
        self.assertEqual(parse("1m1s"), 61)
