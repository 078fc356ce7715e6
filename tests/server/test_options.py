import pytest

from app.runtime.server.options import Options, parse_origin


@pytest.mark.parametrize(
    ("named", "origin", "host", "allowed"),
    [
        ("", "http://localhost:8080", "localhost:8080", True),
        ("", "http://192.0.2.7:5006", "192.0.2.7:5006", True),
        ("", "http://[::1]:5006", "[::1]:5006", True),
        ("", "http://localhost:3000", "localhost:5006", False),
        ("", "https://essay.test", "essay.test", False),
        ("", "null", "localhost:5006", False),
        ("Essay.test", "https://essay.test", "replica:5006", True),
        ("essay.test:443", "https://essay.test", "essay.test", True),
        ("https://essay.test/", "https://essay.test", "essay.test", True),
        ("https://essay.test", "http://essay.test", "essay.test", False),
        ("essay.test", "https://essay.test:8443", "essay.test:8443", False),
        ("essay.test", "https://essay.test.other.test", "essay.test", False),
    ],
)
def test_which_origins_may_connect(named, origin, host, allowed):
    assert Options(tuple(map(parse_origin, named.split()))).allows(origin, host) == allowed


def test_the_public_address_prefers_the_name_that_was_asked_for():
    options = Options(("https://one.test", "//two.test"), "/topk")
    assert options.public_root("http", "replica:5006") == "https://one.test/topk/"
    assert options.public_root("https", "two.test") == "https://two.test/topk/"
    assert Options().public_root("http", "localhost:1") == "http://localhost:1/"
