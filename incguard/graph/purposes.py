"""What a name says about the purpose of a file or folder: product, or tests, examples and the like."""

from __future__ import annotations

import re

_TEST_WORD = r"[a-z]*tests?|test(ing|data|ers?|suite|utils?|lib)|examples?|samples?|demos?|bench(marks?)?|fuzz[a-z]*"
# These end as unittest and browsertest do.
_ORDINARY_WORDS = ("latest", "contest", "attest", "protest", "fastest", "shortest", "greatest", "smartest")


def words_of(name: str) -> list[str]:
    """In lower case, from snake_case, kebab-case or CamelCase."""
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]


def is_test_word(word: str) -> bool:
    return re.fullmatch(_TEST_WORD, word) is not None and word not in _ORDINARY_WORDS


def is_test_folder(name: str) -> bool:
    """Such as tests, test_util, unit-tests or armnnTestUtils."""
    words = words_of(name)
    return bool(words) and (is_test_word(words[0]) or is_test_word(words[-1]) or "test" in words)


def is_in_test_folder(path: str) -> bool:
    return any(map(is_test_folder, path.split("/")[:-1]))
