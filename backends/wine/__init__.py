"""Runs Windows programs under Wine, with their volume calls sent to the fake.

Drivers import `session`. Nothing here needs a third-party library.
"""
