"""Every lister."""

from .markers import MARKERS, SPECS
from .servers import FASTMCP, MCP

LISTERS = (MARKERS, SPECS, MCP, FASTMCP)
