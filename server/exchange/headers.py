"""The names that people give to the columns that Glossa knows."""

import re

from server.exchange.cells import fold

_OTHER_NAMES = {
    "patient": "patient_id patient_code 患者 患者编号 患者id 病人编号 受试者编号",
    "photo": "photo_name image image_name file file_name filename 照片 照片名 图片 图片名 文件名",
    "reader": "rater annotator 阅片者 阅片人 标注者 标注人 医师",
    "question": "问题",
    "width": "w 宽 宽度",
    "height": "h 高 高度",
    "confidence": "置信度",
    "sex": "gender 性别",
    "age": "年龄",
    "bmi": "体重指数 体质指数",
    "diabetes": "糖尿病",
    "site": "中心 医院",
    "note": "notes 备注",
    "consent": "同意 同意范围 知情同意",
    "consent_date": "同意日期 知情同意日期",
    "consent_ref": "consent_reference 同意书编号",
    "consent_version": "form_version consent_form_version 同意书版本 知情同意书版本",
    "consent_expiry": "consent_expires 同意有效期 同意截止日期",
}
_KEYS = {name: key for key, names in _OTHER_NAMES.items() for name in names.split()}
_UNIT = re.compile(r"_?[(\[][^()\[\]]*[)\]]$")


def column_key(header: str) -> str:
    """`Age (years)` and `年龄` are both `age`. An unknown header is only folded."""
    name = _UNIT.sub("", fold(header))
    return _KEYS.get(name, name)


def unit_of(header: str) -> str:
    """What stands in brackets at the end, folded: `mmol/l` for `Glucose (mmol/L)`."""
    unit = _UNIT.search(fold(header))
    return unit[0].strip("_()[]") if unit else ""
