"""Walk, resolve and compare JSON Schemas. Other packages import every public name of these modules from here."""

# ruff: noqa: F403
from .graph import *
from .keywords import *
from .walk import *
