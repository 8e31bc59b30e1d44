"""Scan a small package made of strings, and read the result."""

from textwrap import dedent

from toollint.core.config import ScanSettings
from toollint.scanner import Requirements, SourceFile, scan_python

SERVER = 'from fastmcp import FastMCP\nmcp = FastMCP("shop")\n'
PING = 'def ping(host: str):\n    """Ping a host."""\n'


def scan(*parts, settings=None, parse_all=False, scripts=(), files=(), **modules):
    texts = {"shop/__init__.py": "", "shop/server.py": "".join(map(dedent, parts))}
    texts |= {f"shop/{name.replace('__', '/')}.py": dedent(text) for name, text in modules.items()}
    texts.update(files)
    files = [SourceFile(path, f"src/{path}", text.encode) for path, text in texts.items()]
    return scan_python(files, ScanSettings(**settings or {}), Requirements(scripts=scripts), parse_all=parse_all)


def found(catalog):
    assert [finding.message for finding in catalog.findings] == []
    return {entry.spec.name: entry.spec.description for entry in catalog.entries}


def doubted(catalog):
    assert all(finding.check == "unresolved" and finding.places and finding.remedy for finding in catalog.findings)
    return [finding.tools for finding in catalog.findings]
