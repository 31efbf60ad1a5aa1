"""Shared by the scripts in this folder: each writes its table straight into the docs."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import median

from joblib import cpu_count
from scipy.stats import binom

from gofish_env.arena.results import Result, share_of
from gofish_env.arena.tables import give_or_take
from gofish_env.storage.files import write_text

ROOT = Path(__file__).resolve().parent.parent
DOCS = ROOT / "docs"
WORKERS = cpu_count()  # Figures do not depend on it.
REPORTING_SEED = 2026  # Nothing was tuned on this seed.
# The champions' last stages were planned from figures on that seed, so they have their own.
CHAMPIONS_SEED = 3026


def share(result: Result) -> str:
    return give_or_take(share_of(result))


def over_seeds(method: Result) -> tuple[str, str]:
    """Each training seed's win share, and their mean with its interval."""
    each = ", ".join(f"{100 * result.win_share:.1f}" for result in method.runs)
    low, high = method.interval
    return each, f"{100 * method.win_share:.1f} ({100 * low:.1f} to {100 * high:.1f})"


def median_interval(samples: Iterable[float], style: str) -> str:
    """The median, with a distribution-free interval of at least 95% from the sorted samples."""
    ordered = sorted(samples)
    left_out = max(int(binom.ppf(0.025, len(ordered), 0.5)) - 1, 0)
    values = median(ordered), ordered[left_out], ordered[-1 - left_out]
    return "{} ({} to {})".format(*map(style.format, values))


def median_repeat(pairs: Iterable[Sequence[float]]) -> Sequence[float]:
    """The pair with the median ratio. Each side's own median may be from another moment."""
    ordered = sorted(pairs, key=lambda pair: pair[0] / pair[1])
    return ordered[len(ordered) // 2]


def markdown(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def publish(page: str, name: str, text: str) -> None:
    """Print the text, and put it between the page's `<!-- name -->` and `<!-- /name -->`."""
    print(text, flush=True)
    path, (start, end) = DOCS / page, (f"<!-- {name} -->", f"<!-- /{name} -->")
    block = f"{start}\n{text}\n{end}"
    updated, found = re.subn(f"(?s){start}.*{end}", lambda _: block, path.read_text("utf-8"))
    if not found:
        raise SystemExit(f"{path} has no {start} block")
    write_text(path, updated)
