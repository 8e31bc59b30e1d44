"""One record for each framework that the scanner reads."""

from toollint.scanner.definition.record import Framework
from toollint.scanner.frameworks import (
    anthropic,
    crewai,
    fastmcp,
    google_adk,
    langchain,
    llama_index,
    markers,
    mcp,
    openai_agents,
    pydantic_ai,
    semantic_kernel,
    smolagents,
    strands,
)

MARKERS = markers.FRAMEWORK
FRAMEWORKS: tuple[Framework, ...] = (
    MARKERS,
    mcp.FRAMEWORK,
    fastmcp.FRAMEWORK,
    langchain.FRAMEWORK,
    openai_agents.FRAMEWORK,
    pydantic_ai.FRAMEWORK,
    anthropic.FRAMEWORK,
    crewai.FRAMEWORK,
    smolagents.FRAMEWORK,
    strands.FRAMEWORK,
    semantic_kernel.FRAMEWORK,
    llama_index.FRAMEWORK,
    google_adk.FRAMEWORK,
)
NAMES = tuple(framework.name for framework in FRAMEWORKS)
