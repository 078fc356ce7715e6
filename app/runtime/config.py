"""What a deployer set in the environment. The flags of `topk-explainer serve` write the same variables."""

import os

UPLOADS = "TOPK_UPLOADS"
SWITCH = dict.fromkeys(("on", "1", "true", "yes"), True) | dict.fromkeys(("off", "0", "false", "no"), False)


def uploads_enabled() -> bool:
    return SWITCH.get((os.environ.get(UPLOADS) or "on").lower(), False)
