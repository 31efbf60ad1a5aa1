"""Go Fish: its rules, what each seat may see, its bots, its words and its picture."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach(
    __name__, submod_attrs={"game": ["Game"], "rules": ["Rules"]}
)
