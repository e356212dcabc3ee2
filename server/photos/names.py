"""What stays of a photo's name when other tools have handled it."""

import re

_PICTURE_SUFFIX = re.compile(r"(?<=[^/])\.(jpe?g|png|bmp|tiff?|webp|hei[cf]|dcm)$", re.IGNORECASE)
_UNTIDY = re.compile(r"[^\w./-]")


def without_suffix(name: str) -> str:
    """Only a picture's suffix counts as one: the stem of `visit.2` is not `visit`."""
    return _PICTURE_SUFFIX.sub("", name)


def tidy(name: str) -> str:
    """Label Studio stores `IMG 1 (2).jpg` as `IMG_1_2.jpg`."""
    return _UNTIDY.sub("", name.replace(" ", "_"))


def rough_stem(name: str) -> str:
    """Names that differ in it never match. Photos store it, so a change needs a migration."""
    return tidy(without_suffix(name).rpartition("/")[2].casefold())
