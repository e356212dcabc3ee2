"""Text files, which do not state their encoding.

A table with one accent or one Chinese name fits both Windows-1252 and GBK. No detector tells
these apart, or says that it cannot, so that one doubt is settled here, by a refusal if need be.
"""

import re

import charset_normalizer

from ml.messages import Refusal

# What a person may state, where a file leaves doubt.
ENCODINGS = ("utf-8", "gb18030", "windows-1252", "big5", "shift_jis", "euc-kr")
_UNICODE_AND_CHINESE = ["utf_8", "utf_16", "gb18030"]
# Bytes that no Western word has: a character that touches no Latin letter, or two in a row.
_CHINESE_WORD = re.compile(rb"(?<![A-Za-z\x80-\xff])[\x80-\xff]{2}(?![A-Za-z])|[\x80-\xff]{4}")
# Each of the 6,763 characters in daily use is two such bytes. One alone is an accent or a sign.
_LONE_ACCENT = re.compile(rb"(?<![\x80-\xff])[\x80-\xff](?![\x80-\xff])")
_WORD_WITH_ACCENT = re.compile(rb"(?<![A-Za-z])[A-Za-z]{0,20}[\x80-\xff][@-~\x80-\xff]{1,20}")


def decode_text(data: bytes, encoding: str = "", *, western: bool = True) -> str:
    """Refuses a file that reads as well in Windows-1252 as in GBK, unless told its `encoding`."""
    usual = [*_UNICODE_AND_CHINESE, "cp1252"] if western else _UNICODE_AND_CHINESE
    # A table has too few words for letter statistics, which then take valid UTF-8 for Chinese. So
    # next to nothing is sampled, and what counts is which of our users' encodings fits every byte.
    best = charset_normalizer.from_bytes(
        data, steps=1, chunk_size=1, cp_isolation=[encoding] if encoding else usual
    ).best()
    if best is None:
        raise Refusal("The file is not text that Glossa can read. Save it as CSV UTF-8 or xlsx.")
    guessed = best.encoding == "gb18030" and not (encoding or best.bom)
    if guessed and not _CHINESE_WORD.search(data) and (word := _WORD_WITH_ACCENT.search(data)):
        if western and _LONE_ACCENT.search(data):
            return decode_text(data, "cp1252")
        raise Refusal(
            'The file could say "{western}" (Windows-1252) or "{chinese}" (GBK). Save it as '
            "CSV UTF-8 or xlsx, or state its encoding.",
            western=word[0].decode("cp1252", "replace"),
            chinese=word[0].decode("gb18030", "replace"),
            cli="--encoding windows-1252 or gb18030",
        )
    return str(best)
