"""How often a client may do one kind of thing."""

from limits import parse, storage, strategies

from gofish_env.web.limits import Refusal


class RateLimit:
    """`rate` reads like "10 per minute", and `reason` is what a client is told beyond it."""

    def __init__(self, rate: str, reason: str) -> None:
        self._rate, self._reason = parse(rate), reason
        self._limiter = strategies.FixedWindowRateLimiter(storage.MemoryStorage())

    def check(self, client: str) -> None:
        if not self._limiter.test(self._rate, client):
            raise Refusal(self._reason, 429)

    def spend(self, client: str) -> None:
        self.check(client)
        self._limiter.hit(self._rate, client)
