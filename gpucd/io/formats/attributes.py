"""NetworkX's edge lists, whose rows end in a dictionary: `1 2 {'weight': 3}`."""

import dataclasses
import re

from gpucd.io.headings import find_weight, refuse_perhaps_weight
from gpucd.io.options import Options

_FIRST_ROW = re.compile(rb"(?:\s*+#.*+)*+\s*+(.*)")
_DICTIONARY = re.compile(rb"(?<=\S)([ \t,;]) *\{(?:'.*)?\}$", re.MULTILINE)
_ENTRY = re.compile(rb"[{ ]'([^'\n]*)': (?:np\.\w+\()?([^,)}]*)")


def flatten(text: bytes, options: Options) -> tuple[bytes, Options]:
    """Leave only the weight, as a third column. Other text comes back as it is."""
    first = _FIRST_ROW.match(text)
    if not (first and _DICTIONARY.search(first[1])):
        return text, options
    examples = {key.decode(): value.decode() for key, value in dict(_ENTRY.findall(text)).items()}
    found = None if options.weight is None else find_weight(list(examples), options.weight, "edge attribute")
    if found is None:
        for name, value in examples.items() if options.weighted else ():
            refuse_perhaps_weight(0, "edge attribute", name, value)
        return _DICTIONARY.sub(b"", text), options
    key = list(examples)[found].encode()
    flat = _DICTIONARY.sub(lambda row: row[1] + dict(_ENTRY.findall(row[0])).get(key, b"1"), text)
    return flat, dataclasses.replace(options, weight="weight")
