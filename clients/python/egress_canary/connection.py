"""The server's address, key, certificates and proxy. Threads may share a `Connector`."""

from __future__ import annotations

import base64
import errno
import http.client
import os
import re
import ssl
from contextlib import closing
from urllib.parse import SplitResult, unquote, urlsplit

from .errors import CanaryError

__tracebackhide__ = True  # pytest prints each frame's arguments, and one here is the key

_VISIBLE_ASCII = re.compile("[!-~]+")
_MAX_CA_FILE_BYTES = 16 << 20
_VERIFY_PARTIAL_CHAIN = 0x80000  # the ssl module names it from Python 3.10


def _variable(*names: str) -> str:
    return next(filter(None, map(os.environ.get, names)), "")


def _parse_url(text: str, *schemes: str) -> SplitResult | None:
    try:
        url = urlsplit(text)
        is_valid = url.scheme in schemes and url.port != 0 and (url.hostname or "").encode("idna")
    except ValueError:
        return None
    is_plain = _VISIBLE_ASCII.fullmatch(text) and not url.query and not url.fragment
    return url if is_valid and is_plain else None


def _tls_context(ca_file: str) -> ssl.SSLContext:
    try:
        if ca_file and os.path.getsize(ca_file) > _MAX_CA_FILE_BYTES:
            raise OSError(errno.EFBIG, "it is over 16 MiB")
        context = ssl.create_default_context(cafile=ca_file or None)
    except OSError as error:
        raise CanaryError(
            f"cannot read certificates from {ca_file}: {error.strerror}.\n"
            "Set CANARY_CA_FILE to a PEM file with the authority of the server's certificate."
        ) from None
    # These flags accept the same certificates as `canary` does, in every version of Python.
    flags = context.verify_flags & ~ssl.VERIFY_X509_STRICT | _VERIFY_PARTIAL_CHAIN
    context.verify_flags = ssl.VerifyFlags(flags)
    return context


class TunnelError(OSError):
    """The proxy answered CONNECT with `status`, and opened no tunnel."""

    def __init__(self, status: int) -> None:
        super().__init__(f"the proxy answered HTTP {status}")
        self.status = status


class _TunnelConnection(http.client.HTTPSConnection):
    """HTTPS through a proxy. `set_tunnel` would give the proxy's status only inside a sentence."""

    def __init__(
        self,
        address: tuple[str, int],
        tls: ssl.SSLContext,
        proxy: http.client.HTTPConnection,
        proxy_headers: dict[str, str],
    ) -> None:
        super().__init__(*address, context=tls)
        self._tls, self._proxy, self._proxy_headers = tls, proxy, proxy_headers

    def connect(self) -> None:
        authority = f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"
        with closing(self._proxy) as proxy:
            proxy.request("CONNECT", authority, headers={"Host": authority, **self._proxy_headers})
            # `getresponse` would close the socket after a reply that has no Content-Length.
            with http.client.HTTPResponse(proxy.sock, method="CONNECT") as reply:
                reply.begin()
            if reply.status != 200:
                raise TunnelError(reply.status)
            self.sock = self._tls.wrap_socket(proxy.sock, server_hostname=self.host)


class Connector:
    """A setting that is None comes from the environment.

    It ignores `https_proxy`, which belongs to the sandbox under test.
    """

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
        self._tls = _tls_context(os.fspath(ca_file)) if server.scheme == "https" else None

    def connection(self, timeout: float) -> http.client.HTTPConnection:
        """Returns a connection that is not open yet.

        Unlike urllib, it reads no proxy variable and follows no redirect.
        """
        address = self._server.hostname or "", self._server.port or (443 if self._tls else 80)
        if self._proxy:
            host, port = self._proxy.hostname or "", self._proxy.port or 1080
            proxy = http.client.HTTPConnection(host, port, timeout=timeout)
            if self._tls:
                return _TunnelConnection(address, self._tls, proxy, self._proxy_headers())
            return proxy
        if self._tls:
            return http.client.HTTPSConnection(*address, timeout=timeout, context=self._tls)
        return http.client.HTTPConnection(*address, timeout=timeout)

    def target_and_headers(self, path: str) -> tuple[str, dict[str, str]]:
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
