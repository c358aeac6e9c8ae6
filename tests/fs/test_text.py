"""From bytes to text, however the file was saved."""

import codecs

import pytest
from support import LEAK, NO_NEON, check

from incguard.errors import IncguardError
from incguard.fs.text import decode, decode_source, parse_json, to_nfc

INCLUDE = '#include "a.h"\n'
ACCENTED = f"// café ©\n{INCLUDE}"
DECODERS = [decode_source, decode]

# The encoding, and the mark that the file starts with.
UNICODE = {
    "UTF-8": ("utf-8", b""),
    "UTF-8 with a mark": ("utf-8", codecs.BOM_UTF8),
    "UTF-16 LE": ("utf-16-le", b""),
    "UTF-16 BE": ("utf-16-be", b""),
    "UTF-16 LE with a mark": ("utf-16-le", codecs.BOM_UTF16_LE),
    "UTF-16 BE with a mark": ("utf-16-be", codecs.BOM_UTF16_BE),
    "UTF-32 LE with a mark": ("utf-32-le", codecs.BOM_UTF32_LE),
    "UTF-32 BE with a mark": ("utf-32-be", codecs.BOM_UTF32_BE),
}


@pytest.mark.parametrize("read", DECODERS)
@pytest.mark.parametrize("text", [INCLUDE, ACCENTED], ids=["ASCII", "accents"])
@pytest.mark.parametrize(("encoding", "mark"), UNICODE.values(), ids=UNICODE)
def test_unicode_is_read_exactly(read, text, encoding, mark):
    assert read(mark + text.encode(encoding)) == text


@pytest.mark.parametrize("text", ["", "é", "ü.h", "表", "Ã©", "€ö©", "üc€a.h"])
def test_short_utf_8_is_never_taken_for_another_encoding(text):
    assert decode(text.encode()) == text


@pytest.mark.parametrize("read", DECODERS)
@pytest.mark.parametrize("padding", ["", " "], ids=["as it is", "a byte longer"])
def test_windows_1252(read, padding):
    """An even number of bytes could be UTF-16 too."""
    text = f"// {padding}Müller “quoted” costs 5 €\n{INCLUDE}"
    assert read(text.encode("cp1252")) == text


@pytest.mark.parametrize("read", DECODERS)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_every_line_end_becomes_one_newline(read, encoding):
    assert read("a\r\nb\rc\n\r\r\nd".encode(encoding)) == "a\nb\nc\n\n\nd"


def test_a_fence_in_a_config_is_kept(box):
    reason = "Write:\n```cpp\n#include <api.h>\n```\n"
    box.write(LEAK, f'{NO_NEON}reason = """\n{reason}"""\n')
    assert "```cpp" in check().findings[0]["reason"]


def test_a_config_may_be_pasted_with_its_fence(box):
    box.write(LEAK | {"incguard.toml": f"```toml\n{NO_NEON}```\n"})
    assert check().code == 1


SPELLINGS = {"composed": "caf\u00e9.h", "decomposed": "cafe\u0301.h", "raw bytes": "caf\udcc3\udca9.h"}


@pytest.mark.parametrize("name", SPELLINGS.values(), ids=SPELLINGS)
def test_an_accent_has_one_spelling(name):
    assert to_nfc(name) == "caf\u00e9.h"


def test_bad_json_names_the_file_and_the_line():
    with pytest.raises(IncguardError, match=r"^g\.json:2: not valid JSON"):
        parse_json("[1,\n?]", "g.json")


@pytest.mark.parametrize("data", ["//  БАЗА Н\n".encode("cp866"), b"// \x81\x8d\x8f\x90\x9d\xff \n"])  # noqa: RUF001
def test_eight_bit_text_is_never_taken_for_utf_16(data):
    assert decode_source(data + b'#include "a.h"\n').endswith('\n#include "a.h"\n')
