import pytest

from incguard.policy.document import key_lines

CASES = {
    "a key's name in an earlier string": ('reason = "the limit = 1"\nlimit = 2\n', ("limit",), 2),
    "a key's name in a comment": ("# limit = 1\nlimit = 2\n", ("limit",), 2),
    "a key in a string of several lines": ('a = """\nlimit = 1\n"""\nlimit = 2\n', ("limit",), 4),
    "a header in a literal string of several lines": ("a = '''\n[[rule]]\n'''\n[[rule]]\n", ("rule", 0), 4),
    "a string that ends in quotes": ('a = """x"""""\nb = 1\n', ("b",), 2),
    "an escaped quote": ('a = "\\" # ["\nb = 1\n', ("b",), 2),
    "a backslash in a literal string": ("a = 'x\\'\nb = 1\n", ("b",), 2),
    "a quoted key": ('a = 1\n"b.\\u0063" = 1\n', ("b.c",), 2),
    "a dotted key": ("a.b = 1\na . c = 2\n", ("a", "c"), 2),
    "the same key in another table": ("[a]\nx = 1\n[b]\nx = 2\n", ("b", "x"), 4),
    "the second of an array of tables": ("[[a]]\nx = 1\n[[a]]\nx = 2\n", ("a", 1, "x"), 4),
    "an array of tables inside another": ("[[a]]\n[[a.b]]\n[[a]]\n[[a.b]]\nx = 1\n", ("a", 1, "b", 0, "x"), 5),
    "a list entry": ('a = [\n  "x", # one\n\n  "y",\n]\n', ("a", 1), 4),
    "an inline table in a list": ("a = [\n  { x = 1 },\n  { x = [2] },\n]\n", ("a", 1, "x", 0), 3),
    "after empty values": ("a = []\nb = {}\nc = ''\nd = 1", ("d",), 4),
    "after a date and a float": ("a = 1979-05-27 07:32:00Z\nb = +1.5e3\nc = 1\n", ("c",), 3),
}


@pytest.mark.parametrize(("text", "key", "line"), CASES.values(), ids=CASES)
def test_the_line_of_a_key(text, key, line):
    assert key_lines(text)[key] == line
