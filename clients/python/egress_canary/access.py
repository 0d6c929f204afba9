"""Where the server is, and how a connection to it is made."""

from __future__ import annotations

import base64
import http.client
import os
import re
import ssl
from urllib.parse import SplitResult, unquote, urlsplit

from .errors import CanaryError

__tracebackhide__ = True  # pytest prints each frame's arguments, and one here is the key

_VISIBLE_ASCII = re.compile("[!-~]+")
_VERIFY_PARTIAL_CHAIN = 0x80000  # the ssl module names it from Python 3.10


def _variable(*names: str) -> str:
    return next(filter(None, map(os.environ.get, names)), "")


def _parse_url(text: str, *schemes: str) -> SplitResult | None:
    try:
        url = urlsplit(text)
        is_whole = url.scheme in schemes and url.port != 0 and (url.hostname or "").encode("idna")
    except ValueError:
        return None
    is_plain = _VISIBLE_ASCII.fullmatch(text) and not url.query and not url.fragment
    return url if is_whole and is_plain else None


def _trust(ca_file: str) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cafile=ca_file or None)
    except OSError as error:
        raise CanaryError(
            f"cannot read certificates from {ca_file}: {error.strerror}.\n"
            "Set CANARY_CA_FILE to a PEM file with the authority of the server's certificate."
        ) from None
    # As `canary` judges a certificate, whichever Python this is.
    flags = context.verify_flags & ~ssl.VERIFY_X509_STRICT | _VERIFY_PARTIAL_CHAIN
    context.verify_flags = ssl.VerifyFlags(flags)
    return context


class Access:
    """Takes from the environment what is None. `https_proxy` is left to the sandbox under test."""

    def __init__(
        self,
        url: str | None,
        key: str | None,
        ca_file: str | os.PathLike[str] | None,
        proxy: str | None,
    ) -> None:
        self.url = (_variable("CANARY_URL") if url is None else url).strip().rstrip("/")
        self._key = (_variable("CANARY_API_KEY") if key is None else key).strip()
        if ca_file is None:
            ca_file = _variable("CANARY_CA_FILE", "CURL_CA_BUNDLE", "SSL_CERT_FILE")
        if proxy is None:
            proxy = _variable("CANARY_PROXY")

        # No message quotes a bad value, since it may hold a password or be the key.
        if not self.url:
            raise CanaryError("no server is named.\nSet CANARY_URL and CANARY_API_KEY.")
        server = _parse_url(self.url, "http", "https")
        if not server or "@" in server.netloc:
            raise CanaryError(
                "the server's URL is not valid.\nSet CANARY_URL like https://canary.example:8470."
            )
        if not _VISIBLE_ASCII.fullmatch(self._key):
            raise CanaryError(
                f"the API key is {'not valid' if self._key else 'missing'}.\n"
                "Set CANARY_API_KEY to what `canary key add NAME --role run --env ENV` printed."
            )
        self._server = server
        self._proxy = _parse_url(proxy if "://" in proxy else "http://" + proxy, "http")
        if proxy and not self._proxy:
            raise CanaryError(
                "the proxy's URL is not that of an HTTP proxy.\n"
                "Set CANARY_PROXY like http://proxy.example:3128."
            )
        self._tls = _trust(os.fspath(ca_file)) if server.scheme == "https" else None

    def connection(self, seconds: float) -> http.client.HTTPConnection:
        """Not yet connected. Unlike urllib, it reads no proxy variable and follows no redirect."""
        host, port = self._server.hostname or "", self._server.port or (443 if self._tls else 80)
        hop = (
            (self._proxy.hostname or "", self._proxy.port or 1080) if self._proxy else (host, port)
        )
        if not self._tls:
            return http.client.HTTPConnection(*hop, timeout=seconds)
        connection = http.client.HTTPSConnection(*hop, timeout=seconds, context=self._tls)
        if self._proxy:
            connection.set_tunnel(host, port, self._proxy_headers())
        return connection

    def address(self, path: str) -> tuple[str, dict[str, str]]:
        """The target and the headers of a request for that path."""
        headers = {"Authorization": "Bearer " + self._key}
        if self._proxy and not self._tls:
            return self.url + path, {**headers, **self._proxy_headers()}
        return self._server.path + path, headers

    def without_key(self, text: str) -> str:
        return re.sub(rf"(?<![\w-]){re.escape(self._key)}(?![\w-])", "<key>", text)

    def _proxy_headers(self) -> dict[str, str]:
        if not self._proxy or self._proxy.username is None:
            return {}
        login = unquote(f"{self._proxy.username}:{self._proxy.password or ''}")
        return {"Proxy-Authorization": "Basic " + base64.b64encode(login.encode()).decode()}
