"""Add the build hook to a project's configuration."""

from toollint.builds.init.plan import Plan, plan_init

__all__ = ["Plan", "plan_init"]
