import pytest

from toollint import Contract, InvalidArguments, ToolSpec

# For each format, texts that pass and texts that do not.
CASES = {
    "date": (["2024-02-29"], ["2023-02-29", "20240229", "2024-W01-1", "2024-02-29\n", "tomorrow", ""]),
    "time": (["09:30", "23:59:60Z", "01:02:03.5+05:30"], ["24:00", "9am"]),
    "date-time": (
        ["2024-02-29T09:30:00Z", "2024-02-29 09:30", "2024-02-29t09:30:00-0500"],
        ["2024-02-29", "2024-13-01T00:00"],
    ),
    "duration": (["P1Y2M", "PT0.5S", "-P2W"], ["P", "P1DT", "1 day"]),
    "uuid": (["12345678-1234-5678-1234-56781234567A"], ["12345678"]),
    "ipv4": (["192.0.2.1"], ["192.0.2", "2001:db8::1"]),
    "ipv6": (["2001:db8::1"], ["192.0.2.1"]),
    "email": (["a.b+c@example.org", "é@bücher.example", '"a b"@example.org'], ["a", "a@", "a b@example.org"]),
    "hostname": (["localhost", "_srv.example.org."], ["-a.org", "a..org", "https://example.org", "a" * 64]),
    "uri": (["https://example.org/é?a=1", "urn:isbn:1"], ["example.org", "https://a b"]),
    "json-pointer": (["", "/a~1b/0"], ["a", "/~2"]),
}


def validate(kind, value):
    spec = ToolSpec("x", None, {"type": "object", "properties": {"a": {"format": kind}}})
    return Contract("acme", [spec], "").validate("x", {"a": value})["a"]


@pytest.mark.parametrize("kind", CASES)
def test_a_standard_format_is_checked(kind):
    good, bad = CASES[kind]
    assert [validate(kind, each) for each in (*good, 5)] == [*good, 5]
    for each in bad:
        with pytest.raises(InvalidArguments, match=r"- a: must be an? "):
            validate(kind, each)


@pytest.mark.parametrize("kind", ["path", "int64", ["date"], None])
def test_any_other_format_refuses_nothing(kind):
    assert validate(kind, "?") == "?"
