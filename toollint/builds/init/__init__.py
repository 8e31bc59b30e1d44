"""Add the build hook to a project's configuration."""

from toollint.builds.init.plan import InitPlan, plan_init

__all__ = ["InitPlan", "plan_init"]
