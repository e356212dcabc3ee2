"""The application that the web server runs."""

from collections.abc import Iterable
from contextlib import closing
from typing import Any

from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler
from granian.utils.proxies import wrap_wsgi_with_proxy_headers

from server.config.bootstrap import start_django

start_django()
_django = WSGIHandler()


def _answer(environ: Any, start_response: Any) -> Iterable[bytes]:
    """Granian sends a list in one write and with its length, and anything else chunk by chunk."""
    response: Any = _django(environ, start_response)
    if response.streaming:
        return response  # type: ignore[no-any-return]
    with closing(response):
        return list(response)


# Sign-in is throttled by address, so only a trusted proxy may say whose a request is.
application = wrap_wsgi_with_proxy_headers(_answer, settings.TRUSTED_PROXIES)
