"""Tools for writing a policy. None of them runs a call or writes evidence."""
