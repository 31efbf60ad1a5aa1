"""What is the same for every entry of a contest."""

import threading
from dataclasses import dataclass, field

from gofish_env.engine.rules import BaseRules


@dataclass(frozen=True)
class Settings:
    rules: BaseRules
    deals: int  # for each side of a pairing
    seed: int  # Every pairing's own seed is made from this secret one.
    observation: str  # what a plain function is shown
    move_seconds: float
    start_seconds: float
    memory_mb: int
    max_forfeits: int
    stopped: threading.Event = field(default_factory=threading.Event)  # It ends every pairing.
