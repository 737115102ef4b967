"""The errors that harness raises on purpose. Each message names the cause and the fix."""


class HarnessError(Exception):
    """Base of every error that can be shown to a user as it is."""


class ConfigError(HarnessError):
    """A policy, server list, key or setting can't be used."""


class StoreError(HarnessError):
    """Evidence can't be written or read."""
