"""Protocols by name."""

import pkgutil

from ml.messages import Refusal
from ml.protocols.outline import Protocol

PROTOCOLS = {
    "segmentation": "ml.protocols.segmentation:PROTOCOL",
    "color-cnn": "ml.protocols.color_cnn:PROTOCOL",
    "fissure-detection": "ml.protocols.fissure_detection:PROTOCOL",
    "fissure-syndrome": "ml.protocols.fissure_syndrome:PROTOCOL",
    "color-kmeans": "ml.protocols.color_kmeans:PROTOCOL",
    "diabetes": "ml.protocols.diabetes:PROTOCOL",
    "lip-color": "ml.protocols.lip_color:PROTOCOL",
}


def find_protocol(name: str) -> Protocol:
    if name not in PROTOCOLS:
        raise Refusal(
            'There is no protocol "{name}". Choose one of: {names}.',
            name=name,
            names=", ".join(PROTOCOLS),
        )
    protocol: Protocol = pkgutil.resolve_name(PROTOCOLS[name])
    return protocol
