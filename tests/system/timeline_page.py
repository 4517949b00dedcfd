"""Reads the spans out of a timeline's page, as its own script does."""

import base64
import gzip
import json


def varints(data):
    value = shift = 0
    for byte in data:
        value |= (byte & 0x7f) << shift
        shift += 7
        if byte < 0x80:
            yield value
            value = shift = 0


def timeline_spans(page, wanted):
    """By the name of each task that has the track `wanted`: (name, start, end), in seconds."""
    data, _ = json.JSONDecoder().raw_decode(page, page.index('{"title"'))
    numbers = varints(gzip.decompress(base64.b64decode(data["spans"])))
    spans = {}
    for group in data["groups"]:
        for track in group["tracks"]:
            for count in track["counts"]:
                end = int(data["parts"][0]["clock"])
                for _ in range(count):
                    gap, length, label, _ = (next(numbers) for _ in range(4))
                    start, end = end + gap, end + gap + length
                    if track["name"] == wanted:
                        spans.setdefault(group["name"], []).append(
                            (data["labels"][label][0], start / 1e9, end / 1e9))
    return spans
