"""From bytes to text, however the file was saved."""

import codecs

import pytest

from incguard.errors import IncguardError
from incguard.fs.text import decode_document, decode_source, is_plain_ascii, parse_json, to_nfc

INCLUDE = '#include "a.h"\n'
ACCENTED = f"// café ©\n{INCLUDE}"
DECODERS = [decode_source, decode_document]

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


@pytest.mark.parametrize("decode", DECODERS)
@pytest.mark.parametrize("text", [INCLUDE, ACCENTED], ids=["ASCII", "accents"])
@pytest.mark.parametrize(("encoding", "mark"), UNICODE.values(), ids=UNICODE)
def test_unicode_is_read_exactly(decode, text, encoding, mark):
    assert decode(mark + text.encode(encoding)) == text


@pytest.mark.parametrize("text", ["", "é", "ü.h", "表", "Ã©"])
def test_short_utf_8_is_never_taken_for_another_encoding(text):
    assert decode_document(text.encode()) == text


@pytest.mark.parametrize("decode", DECODERS)
@pytest.mark.parametrize("padding", ["", " "], ids=["as it is", "a byte longer"])
def test_windows_1252(decode, padding):
    """An even number of bytes could be UTF-16 too."""
    text = f"// {padding}Müller “quoted” costs 5 €\n{INCLUDE}"
    assert decode(text.encode("cp1252")) == text


ENDS_IN_A_BACKSLASH_BYTE = {"shift_jis": "これは表", "gbk": "这是一个錦", "big5": "初始化成功"}


@pytest.mark.parametrize("padding", ["", " "], ids=["as it is", "a byte longer"])
@pytest.mark.parametrize(("encoding", "comment"), ENDS_IN_A_BACKSLASH_BYTE.items(), ids=ENDS_IN_A_BACKSLASH_BYTE)
def test_the_last_byte_of_a_character_is_no_splice(encoding, comment, padding):
    data = f"// {padding}{comment}\n{INCLUDE}".encode(encoding)
    assert b"\\\n" in data
    text = decode_source(data)
    assert "\\" not in text
    assert text.endswith(f"\n{INCLUDE}")


@pytest.mark.parametrize("decode", DECODERS)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_every_line_end_becomes_one_newline(decode, encoding):
    assert decode("a\r\nb\rc\n\r\r\nd".encode(encoding)) == "a\nb\nc\n\n\nd"


@pytest.mark.parametrize(
    ("data", "expected"),
    [(b"", True), (b"int x;\n", True), ("é".encode(), False), ("int x;".encode("utf-16-le"), False)],
)
def test_what_needs_no_decoding(data, expected):
    assert is_plain_ascii(data) is expected


def test_fences_are_blanked_in_a_document_and_kept_in_a_source():
    text = "```toml\na = 1\n```\n"
    assert decode_document(text.encode()) == "\na = 1\n\n"
    assert decode_source(text.encode()) == text


SPELLINGS = {"composed": "caf\u00e9.h", "decomposed": "cafe\u0301.h", "raw bytes": "caf\udcc3\udca9.h"}


@pytest.mark.parametrize("name", SPELLINGS.values(), ids=SPELLINGS)
def test_an_accent_has_one_spelling(name):
    assert to_nfc(name) == "caf\u00e9.h"


def test_bad_json_names_the_file_and_the_line():
    with pytest.raises(IncguardError, match=r"^g\.json:2: not valid JSON"):
        parse_json("[1,\n?]", "g.json")


@pytest.mark.parametrize("comment", ["測試成功", "這是一個測試的功"])
def test_big5_that_reads_well_as_shift_jis_is_no_splice(comment):
    assert "\\" not in decode_source(f"// {comment}\n{INCLUDE}".encode("big5"))


@pytest.mark.parametrize("data", ["//  БАЗА Н\n".encode("cp866"), b"// \x81\x8d\x8f\x90\x9d\xff \n"])  # noqa: RUF001
def test_eight_bit_text_is_never_taken_for_utf_16(data):
    assert decode_source(data + b'#include "a.h"\n').endswith('\n#include "a.h"\n')
