"""The pages from a real server: on each address, with your own certificate, and by a proxy."""

import http.client
import re
import ssl
from contextlib import closing
from urllib.parse import urlencode

import pytest
from cryptography.hazmat.primitives import serialization

from kiosk.office import certificate
from kiosk.office.web.app import LARGEST_FORM
from tests.support.office import Office, free_port
from tests.support.web import PASSWORD

pytestmark = pytest.mark.processes


def ask(port, path, form=None, is_https=False, **headers):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    plain = http.client.HTTPConnection("127.0.0.1", port, 20)
    secure = http.client.HTTPSConnection("127.0.0.1", port, timeout=20, context=context)
    with closing(secure if is_https else plain) as connection:
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        headers["Content-Type"] = "application/x-www-form-urlencoded"
        connection.request("POST" if form else "GET", path, form and urlencode(form), headers)
        answer = connection.getresponse()
        answer.text = answer.read().decode()
        return answer


def log_in(port, password, **options):
    page = ask(port, "/login", **options)
    token = re.search(r'name="csrf_token"[^>]* value="([^"]+)"', page.text)[1]
    form = {"csrf_token": token, "name": "clerk", "password": password}
    return ask(port, "/login", form, Cookie=page.headers["Set-Cookie"].split(";")[0], **options)


def test_the_pages_are_beside_the_terminals_and_behind_a_proxy(tmp_path, places):
    port = free_port()
    places.append(office := Office(tmp_path, more=f'web_listen = "127.0.0.1:{port}"').start())
    assert "kiosk office user NAME --role manager" in office.log.read_text()
    assert office.run("user", "clerk", "--role", "cashier", stdin="short").exit_code == 2
    made = office.run("user", "clerk", "--role", "cashier", stdin=f"\ufeff{PASSWORD}\r\n")
    assert f"http://127.0.0.1:{port}" in made.out

    forged = {"X_Forwarded_For": "192.0.2.7"}
    assert log_in(office.port, PASSWORD, is_https=True, **forged).status == 303
    assert "clerk logged in from 127.0.0.1" in office.log.read_text()
    proxied = log_in(port, PASSWORD, X_Forwarded_Proto="https", **forged)
    assert "Secure" in proxied.headers["Set-Cookie"]
    assert "clerk logged in from 192.0.2.7" in office.log.read_text()
    assert ask(port, "/api/sync", {"a": 1}).status == 404, "terminals only ever use TLS"
    assert ask(port, "/login", {"name": "x" * LARGEST_FORM}).status == 413
    assert ask(port, "/terminals/import", {"mirror": "x"}).status == 302

    office.does("user", "clerk", "--remove")
    assert "There are no users yet" in ask(port, "/login").text
    assert PASSWORD not in office.log.read_text()


@pytest.mark.parametrize("form", ["PKCS8", "TraditionalOpenSSL"])
def test_ones_own_certificate(tmp_path, places, form):
    chain, key, other = (tmp_path / f"{name}.pem" for name in ("chain", "key", "other"))
    certificate._make(chain), certificate._make(other)
    private = serialization.load_pem_private_key(chain.read_bytes(), None)
    pem, form = serialization.Encoding.PEM, getattr(serialization.PrivateFormat, form)
    key.write_bytes(private.private_bytes(pem, form, serialization.NoEncryption()))
    chain.write_text(own := chain.read_text().partition("-----BEGIN PRIVATE")[0])
    port = free_port()
    settings = f'web_listen = "127.0.0.1:{port}"\nweb_certificate = "{chain}"\nweb_key = '

    refused = Office(tmp_path / "office", more=f'{settings}"{other}"').run("serve")
    assert (refused.exit_code, "no certificate and its key" in refused.err) == (2, True)
    places.append(Office(tmp_path / "office", more=f'{settings}"{key}"').start())
    assert ssl.get_server_certificate(("127.0.0.1", port)) == own
    assert ask(port, "/results", is_https=True).status == 200
    assert places[0].admit("bar").sells()


def test_plain_http_is_never_offered_to_the_network(tmp_path):
    refused = Office(tmp_path, more='web_listen = "0.0.0.0:8080"').run("serve")
    assert (refused.exit_code, "in plain HTTP" in refused.err) == (2, True)
