import unittest

from slug import slugify


class HiddenTest(unittest.TestCase):
    def test_drops_whole_words(self):
        self.assertEqual(slugify("one two three", max_length=12), "one-two")

    def test_exact_fit(self):
        self.assertEqual(slugify("one two three", max_length=7), "one-two")

    def test_cuts_a_long_first_word(self):
        self.assertEqual(slugify("extraordinary tale", max_length=5), "extra")

    def test_no_words(self):
        self.assertEqual(slugify("?!", max_length=5), "")

    def test_rejects_zero(self):
        with self.assertRaises(ValueError):
            slugify("one", max_length=0)
