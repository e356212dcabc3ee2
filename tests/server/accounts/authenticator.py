"""An authenticator app, written from RFC 6238 and sharing no code with the server's."""

import base64
import hmac


def code_at(key, seconds):
    digest = hmac.digest(base64.b32decode(key), int(seconds // 30).to_bytes(8), "sha1")
    start = digest[-1] & 15
    return f"{int.from_bytes(digest[start : start + 4]) % 2**31 % 10**6:06}"
