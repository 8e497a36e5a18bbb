import shutil
import ssl
import subprocess

import pytest

from nuggetjudge.fetching import request
from nuggetjudge.records.errors import InputError

NOT_PUBLIC = """127.0.0.1 127.1 2130706433 0x7f000001 0177.0.0.1 0.0.0.0 10.1.2.3 172.16.0.9
192.168.7.7 169.254.7.7 100.64.0.1 192.0.0.100 224.0.0.9 [::1] [::] [fe80::7] [fd00::7] [fec0::7]
[::ffff:127.0.0.1] [::ffff:a01:203] [::10.1.2.3] [64:ff9b::a01:203] [2002:a01:203::] [ff0e::7]
inside.test mixed.test public.test@10.1.2.3"""


def test_addresses_that_are_not_public_are_refused_directly_and_after_a_redirect(
    fetch, site, network
):
    network.names |= {"inside.test": ["10.1.2.3"], "mixed.test": [network.public, "127.0.0.1"]}
    for host in NOT_PUBLIC.split():
        url = f"http://{host}:{site.server_port}/secret"
        site.redirect("/out", url)
        for start in (url, "http://public.test/out"):
            page = fetch(start, allow_host=())
            assert (page.health, "--allow-host" in page.problem) == ("blocked", True), host
    assert set(network.connections) == {network.public}
    assert "/secret" not in site.requests


def test_robots_txt_and_refreshes_cannot_lead_inside(fetch, site, network):
    site.serve("/a", '<meta http-equiv="refresh" content="0; url=http://10.1.2.3/">')
    assert fetch("http://public.test/a").health == "blocked"
    site.redirect("/robots.txt", "http://10.1.2.3/")
    assert fetch("http://public.test/b").health == "blocked"
    assert set(network.connections) == {network.public}


def test_a_name_that_changes_its_address_is_checked_again(fetch, site, network):
    def rebind(handler):
        network.names["public.test"] = ["10.1.2.3"]
        handler.send_error(404)

    site.routes["/robots.txt"] = rebind
    assert fetch("http://public.test/a").health == "blocked"
    assert network.connections == [network.public]


@pytest.mark.parametrize("url", ["file:///notes.txt", "ftp://public.test/a"])
def test_only_http_is_followed(fetch, site, url):
    assert fetch(url).health == fetch(site.redirect("/a", url)).health == "blocked"


def test_leave_is_for_one_name_and_port_and_covers_snapshots(fetch, site, network):
    url = site.serve("/a", "Inside.")
    network.names["other.test"] = ["127.0.0.1"]
    assert fetch(url.replace("127.0.0.1", "other.test")).health == "blocked"
    assert fetch(url, allow_host=["127.0.0.1:1"]).health == "blocked"
    assert fetch(url, allow_host=[f"127.0.0.1:{site.server_port}"]).text == "Inside."
    assert fetch(url, allow_host=()).health == "blocked"
    site.redirect("/out", url)
    assert fetch("http://public.test/out").text == "Inside."
    assert fetch("http://public.test/out", allow_host=(), offline=True) is None
    with pytest.raises(InputError, match="not one host"):
        fetch(url, allow_host=["*.test"])


def test_no_proxy_or_credential_is_used(fetch, site, network, monkeypatch):
    monkeypatch.setenv("http_proxy", site.url)
    site.serve("/a", "Open.")
    assert fetch("http://me:secret@public.test/a").text == "Open."
    assert set(network.connections) == {network.public}
    assert site.headers[-1]["Host"] == "public.test"
    assert "Authorization" not in site.headers[-1]


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl makes the certificate")
def test_https_checks_the_name_and_keeps_the_time_limit(fetch, site, network, monkeypatch):
    command = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key "
        "-out cert -subj /CN=public.test -addext subjectAltName=DNS:public.test"
    )
    subprocess.run(command.split(), check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain("cert", "key")
    site.socket = context.wrap_socket(site.socket, server_side=True)
    site.serve("/a", "Sealed.")
    site.trickle("/slow")
    assert "certificate" in fetch("https://public.test/a").problem
    monkeypatch.setattr(request, "_tls", lambda: ssl.create_default_context(cafile="cert"))
    network.names["other.test"] = [network.public]
    assert fetch("https://public.test/a").text == "Sealed."
    assert "certificate" in fetch("https://other.test/a").problem
    assert "too long" in fetch("https://public.test/slow", timeout=0.4).problem
