"""Telling the columns that would say who a patient is. Glossa keeps none of them."""

import re
from collections.abc import Sequence
from enum import StrEnum

from ml.messages import Message
from server.exchange.cells import is_blank
from server.exchange.headers import column_key


class Identifier(StrEnum):
    NAME = "name"
    PHONE = "phone"
    ID_NUMBER = "id_number"
    ADDRESS = "address"


IN_WORDS = {
    Identifier.NAME: Message("names"),
    Identifier.PHONE: Message("phone numbers"),
    Identifier.ID_NUMBER: Message("ID numbers"),
    Identifier.ADDRESS: Message("addresses"),
}
_HEADERS = {
    Identifier.NAME: re.compile(
        r"^((patient'?s?|subject|participant|full|first|last|given|family|middle|contact)_?)*"
        r"(sur|fore)?names?$|姓名|名字|^(姓|名|联系人|患者名|患者名称)$"
    ),
    Identifier.PHONE: re.compile(
        r"(^|_)((tele|cell)?phone|mobile|tel|fax|wechat)(_?(no|number|\d))?$|^contact(_number|_no)?$"
        r"|电话|手机(号码?)?$|联系方式|微信"
    ),
    Identifier.ID_NUMBER: re.compile(
        r"(^|_)(id_?(no|number|card)|(national|citizen|resident)_id|identity|passport|ssn|mrn"
        r"|social_security|nhs|medical_record|insurance_(no|number|id))(_|$)"
        r"|身份证|证件号|护照|社保[卡号]|医保卡?号|住院号|门诊号|病历号|病案号"
    ),
    Identifier.ADDRESS: re.compile(r"(^|_)(address|e_?mail)(_|$)|地址|住址|邮箱"),
}
# Found anywhere in a cell, since a note may hold one among other words.
_CELLS = {
    Identifier.ID_NUMBER: re.compile(
        r"(?<![\w.-])(\d{6}(19|20)\d\d[01]\d[0-3]\d{4}[\dXx]|\d{3}-\d\d-\d{4})(?![\w-])", re.ASCII
    ),
    Identifier.PHONE: re.compile(
        r"(?<![\w.-])((86)?1[3-9]\d[ -]?\d{4}[ -]?\d{4}|0\d{2,3}[ -]\d{7,8}|\+\d[\d ()-]{8,18}\d"
        r"|\(?\d{3}\)?[ -]\d{3}-\d{4})(?![\w-])",
        re.ASCII,
    ),
    Identifier.ADDRESS: re.compile(r"\w@[\w-]{1,63}\.\w", re.ASCII),
}
_SURNAMES = (
    "王李张刘陈杨黄赵吴周徐孙马朱胡郭何林高罗郑梁谢宋唐许邓韩冯曹彭曾肖田董潘袁蔡蒋余于杜叶程魏苏吕丁任卢"
    "姚沈钟姜崔谭陆范汪廖石金韦贾夏付方邹熊白孟秦邱侯江尹薛闫段雷龙黎史陶贺毛郝顾龚邵万覃武钱戴严莫孔向常"
)
_PERSON = re.compile(rf"[{_SURNAMES}]\s?[\u4e00-\u9fff]{{1,2}}|[A-Z][a-z]+,?( [A-Z][a-z]+){{1,2}}")
# Words such as 白苔 and 高血压 begin with a surname too, but they repeat, and names seldom do.
_FEWEST_NAMES = 5
_SHARE_OF_NAMES = 0.7
_CHECK_DIGITS = "10X98765432"


def by_header(header: str) -> Identifier | None:
    key = column_key(header)
    return next((kind for kind, pattern in _HEADERS.items() if pattern.search(key)), None)


def by_cells(cells: Sequence[str]) -> Identifier | None:
    """One phone or ID number is enough. Names must fill most of the column."""
    filled = [cell for cell in cells if not is_blank(cell)]
    distinct = set(filled)
    for kind, pattern in _CELLS.items():
        if any(map(pattern.search, distinct)):
            return kind
    names = sum(bool(_PERSON.fullmatch(cell)) for cell in distinct)
    return Identifier.NAME if names >= max(_FEWEST_NAMES, _SHARE_OF_NAMES * len(filled)) else None


def is_resident_id(text: str) -> bool:
    """Whether it is a Chinese resident's ID number, by its form and its check digit."""
    if len(text) != 18 or not _CELLS[Identifier.ID_NUMBER].fullmatch(text):
        return False
    total = sum(int(digit) * 2 ** (17 - place) for place, digit in enumerate(text[:17]))
    return _CHECK_DIGITS[total % 11] == text[17].upper()
