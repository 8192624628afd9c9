"""TLS to the office, trusted by its certificate's fingerprint alone."""

import http.client
import ssl
from hashlib import sha256
from urllib.parse import urlsplit

from kiosk.link.messages import LARGEST_BODY, PROTOCOL, PROTOCOL_HEADER, Unavailable

CONNECT_SECONDS = 5
ANSWER_SECONDS = 15


class _PinnedConnection(http.client.HTTPSConnection):
    def __init__(self, url: str, fingerprint: str) -> None:
        # Names and dates say nothing here: an office may move, and a terminal's clock be wrong.
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        super().__init__(urlsplit(url).netloc, timeout=CONNECT_SECONDS, context=context)
        self._url = url
        self._fingerprint = fingerprint

    def connect(self) -> None:
        super().connect()
        if sha256(self.sock.getpeercert(binary_form=True) or b"").hexdigest() != self._fingerprint:
            self.close()
            raise Unavailable(
                f"The server at {self._url} has the wrong certificate, so nothing was sent to it. "
                "If the office has a new one, join again with a new token."
            )
        self.sock.settimeout(ANSWER_SECONDS)


class HttpsWire:
    """It keeps its connection open between requests."""

    def __init__(self, url: str, fingerprint: str) -> None:
        self._url = url
        self._connection = _PinnedConnection(url, fingerprint)

    def send(self, route: str, secret: str, body: bytes) -> tuple[int, bytes]:
        headers = {"Authorization": f"Bearer {secret}", PROTOCOL_HEADER: str(PROTOCOL)}
        return self.request("POST", f"/api/{route}", body, headers)

    def request(
        self, method: str, path: str, body: bytes, headers: dict[str, str]
    ) -> tuple[int, bytes]:
        was_open = self._connection.sock is not None
        try:
            self._connection.request(method, path, body, headers)
            with self._connection.getresponse() as response:
                return response.status, response.read(LARGEST_BODY)
        except (OSError, http.client.HTTPException) as error:
            self.close()
            if was_open and not isinstance(error, TimeoutError):  # the office had let it go
                return self.request(method, path, body, headers)
            why = getattr(error, "strerror", None) or str(error) or type(error).__name__
            raise Unavailable(f"The office at {self._url} can't be reached: {why}.") from None

    def close(self) -> None:
        self._connection.close()
