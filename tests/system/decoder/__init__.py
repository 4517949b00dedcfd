"""A decoder of format version 2, written from docs/format.md alone to show that the page is enough.

It keeps the page's names and trusts its input. Fix it from the page, never from mote's code.
"""
