"""Seeded damage that keeps an input's outer form, so that it reaches what lies behind the parser."""

import copy

_VALUES = [None, True, "", "\x1b[31m<b>", [], {}, 0, 1, -1, 7, 2**31, 2**46, 2**52, 2**63 - 1, -(2**63), 0.5, 1e300]
_PIECES = [*"()[]<>,.'\"`#=-* \\", "cast(", " as ", "#1", "9" * 20, "null", "decimal(99,99)", "é", "\n"]


def mutate_text(text, draw):
    for _ in range(draw.randint(1, 3)):
        start = draw.randint(0, len(text))
        end = start + draw.choice([0, 0, 1, 5, len(text)])
        text = text[:start] + draw.choice([*_PIECES, "", text[start:end] * 2]) + text[end:]
    return text


def _places(node):
    for key in range(len(node)) if isinstance(node, list) else node:
        yield node, key
        if isinstance(node[key], list | dict):
            yield from _places(node[key])


def mutate_json(document, draw, share):
    """Replaces or removes about that share of the values, and at least one."""
    document = copy.deepcopy(document)
    places = list(_places(document))
    for node, key in draw.sample(places, max(1, int(share * len(places)))):
        old = node[key]
        if isinstance(old, str) and draw.random() < 0.8:
            node[key] = mutate_text(old, draw)
        elif type(old) is int and draw.random() < 0.8:
            node[key] = draw.choice([0, 1, old + 1, old - 1, old * 1000, -old, 2**31 - 1, 2**46, 2**52])
        elif isinstance(node, dict) and draw.random() < 0.3:
            del node[key]
        else:
            node[key] = copy.deepcopy(draw.choice(_VALUES))
    return document


def mutate_bytes(data, draw):
    start = draw.randrange(draw.choice([64, len(data)]))
    return data[:start] + draw.randbytes(draw.randint(0, 4)) + data[start + draw.randint(1, 4) :]
