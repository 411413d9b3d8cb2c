"""TLS for origins and proxies: what is trusted, and the handshake."""

import ssl
from collections.abc import Mapping

import trio

from dsh_network.protocol.errors import NetworkError
from dsh_network.runtime import system
from dsh_network.workers.net.connection import Connection, cause_of
from dsh_network.workers.net.incoming import Broken

# Firefox's suites for TLS 1.2, in its order. Python's default leaves out some that old sites still need.
CIPHERS = (
    "ECDHE-ECDSA-AES128-GCM-SHA256:ECDHE-RSA-AES128-GCM-SHA256:ECDHE-ECDSA-CHACHA20-POLY1305:"
    "ECDHE-RSA-CHACHA20-POLY1305:ECDHE-ECDSA-AES256-GCM-SHA384:ECDHE-RSA-AES256-GCM-SHA384:ECDHE-ECDSA-AES256-SHA:"
    "ECDHE-ECDSA-AES128-SHA:ECDHE-RSA-AES128-SHA:ECDHE-RSA-AES256-SHA:AES128-GCM-SHA256:AES256-GCM-SHA384:"
    "AES128-SHA:AES256-SHA"
)
# OpenSSL's codes for a chain that ends in no trusted authority.
UNKNOWN_ISSUER = (2, 18, 19, 20, 21)


class HandshakeFailed(Broken):
    """The other end speaks no acceptable TLS, or cannot prove its name."""


class Tls:
    def __init__(self, env: Mapping[str, str]) -> None:
        self._extra_file = env.get("SSL_CERT_FILE") or None
        self._extra_folder = env.get("SSL_CERT_DIR") or None
        self._context: ssl.SSLContext | None = None

    async def start(self, connection: Connection, host: str) -> None:
        self._context = self._context or self._make_context()
        try:
            # Few origins end TLS properly, so HTTP's own framing has to tell a cut body from a whole one.
            connection.stream = stream = trio.SSLStream(
                connection.stream, self._context, server_hostname=host.rstrip(".").encode(), https_compatible=True
            )
            await stream.do_handshake()
        except ValueError:
            raise HandshakeFailed("no certificate can be valid for this name") from None
        except trio.BrokenResourceError as error:
            cause = error.__cause__
            if isinstance(cause, ssl.SSLCertVerificationError):
                unknown = getattr(cause, "verify_code", None) in UNKNOWN_ISSUER
                remedy = "; to trust a company's CA, name its file in SSL_CERT_FILE" if unknown else ""
                raise HandshakeFailed(f"the TLS certificate is not valid ({cause_of(error)}){remedy}") from None
            refused = isinstance(cause, ssl.SSLError) and not isinstance(cause, ssl.SSLEOFError)
            raise (HandshakeFailed if refused else Broken)(f"the TLS handshake failed ({cause_of(error)})") from None

    def _make_context(self) -> ssl.SSLContext:
        context = system.trusting_context()
        context.minimum_version = ssl.TLSVersion.TLSv1_2
        context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN  # a company may hand out its intermediate CA alone
        context.set_ciphers(CIPHERS)
        context.set_alpn_protocols(["http/1.1"])
        if self._extra_file or self._extra_folder:
            try:
                context.load_verify_locations(self._extra_file, self._extra_folder)
            except OSError as error:
                raise NetworkError(
                    "tls", f"SSL_CERT_FILE must name a readable file of PEM certificates ({cause_of(error)})"
                ) from None
        return context
