"""The files in deploy/, with only their paths and addresses changed."""

import datetime
import shutil
import socket
import ssl
import subprocess
import sys
from pathlib import Path

import httpx
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.conftest import ROOT
from tests.support.serving import photo, probe, serve_fixture  # noqa: F401


def adapted(name, folder, changes):
    text = (ROOT / "deploy" / name).read_text()
    for old, new in changes.items():
        assert old in text
        text = text.replace(old, str(new))
    (folder / name).write_text(text)
    return folder / name


def test_systemd_finds_nothing_wrong_with_the_unit(needs, tmp_path):
    needs(shutil.which("systemd-analyze"), "needs systemd-analyze on the PATH")
    unit = adapted("biover.service", tmp_path, {"/opt/biover/bin": Path(sys.executable).parent})
    done = subprocess.run(["systemd-analyze", "verify", unit], capture_output=True, text=True)
    assert (done.returncode, "biover" in done.stderr) == (0, False), done.stderr


def write_certificate(folder):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
    name, day = x509.Name.from_rfc4514_string("CN=localhost"), datetime.timedelta(days=1)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    builder = builder.add_extension(x509.SubjectAlternativeName([x509.DNSName("localhost")]), critical=False)
    pem, form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8
    (folder / "biover.crt").write_bytes(builder.sign(key, hashes.SHA256()).public_bytes(pem))
    (folder / "biover.key").write_bytes(key.private_bytes(pem, form, serialization.NoEncryption()))


@pytest.fixture
def proxied(needs, serve, tmp_path):
    """A client of Caddy, in front of a service. Caddy's log is in `caddy.log`."""
    needs(shutil.which("caddy"), "needs caddy on the PATH")
    direct = serve()
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    write_certificate(tmp_path)
    changes = {
        "biover.example.org {": f"localhost:{port} {{\nbind 127.0.0.1",
        "/etc/caddy": tmp_path,
        ":8000": f":{direct.base_url.port}",
    }
    command = ["caddy", "run", "--config", adapted("Caddyfile", tmp_path, changes)]
    transport = httpx.HTTPTransport(
        verify=ssl.create_default_context(cafile=tmp_path / "biover.crt"), retries=6
    )
    with (
        (tmp_path / "caddy.log").open("w") as log,
        subprocess.Popen(command, stderr=log) as caddy,
        httpx.Client(
            base_url=f"https://localhost:{port}", headers=direct.headers, transport=transport, timeout=60
        ) as client,
    ):
        yield client
        caddy.terminate()


def test_a_claim_passes_through_the_proxy_and_leaves_no_id_in_its_log(proxied, tmp_path):
    person = "/v1/subjects/ann%2F..%2F%2Fz%C3%AB%2541"
    enrolled = proxied.put(person, files={"photo": photo(0)})
    assert (enrolled.status_code, enrolled.json()["id"]) == (201, "ann/..//zë%41")
    assert proxied.post(f"{person}/verify", files={"probe": probe(0)}).json()["outcome"] == "match"
    assert proxied.get(person, headers={"Authorization": ""}).status_code == 401
    assert proxied.get("/ready").json()["status"] == "ready"
    assert proxied.get("/metrics").status_code == 404
    assert "subjects" not in (tmp_path / "caddy.log").read_text()
