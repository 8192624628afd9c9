"""Reading a printer's condition, with whichever status queries it answers.

An answer doesn't name its question, so they are matched by count. That holds only once we are in
step: old answers have drained, and we know which queries this printer ignores. Any missing answer
puts us out of step again.

A printer that has stopped keeps each query in its buffer, and one at the wrong baud rate may print
them, so either is usually asked just one.
"""

import math

from drivers.link import now
from drivers.printer.channel import ANSWER_SECONDS, Channel
from drivers.printer.conditions import Condition
from drivers.printer.protocol import FILLER, QUEUED, REAL_TIME, RETRY_CUT, Query, diagnose

Answers = dict[Query, int]

_DRAIN_SECONDS = 0.05
_RETRY_CUT_SECONDS = 1.0
_CALLS_PER_SEARCH = 8
_ROUTINE = (Query.PRINTER, Query.PAPER)
_TELLTALES = {
    Condition.COVER_OPEN: (Query.OFFLINE_CAUSE,),
    Condition.PAPER_OUT: (Query.OFFLINE_CAUSE, Query.PAPER),
    Condition.CUTTER_JAM: (Query.OFFLINE_CAUSE, Query.ERROR_CAUSE),  # never cut with the cover open
    Condition.HOT: (Query.ERROR_CAUSE,),
    Condition.ERROR: (Query.ERROR_CAUSE, Query.OFFLINE_CAUSE),
}


class StatusReader:
    def __init__(self, channel: Channel, is_mute: bool) -> None:
        self.queries: tuple[Query, ...] = ()  # those that it answers; none until it has
        self._channel = channel
        self._is_mute = is_mute
        self._answers: Answers = {}  # the latest; empty while out of step
        self._unanswered_calls = 0
        self._cut_retried_at = -math.inf

    @property
    def answers_while_printing(self) -> bool:
        return not set(self.queries) & set(QUEUED)

    async def read(self, thorough: bool = False) -> Condition:
        """`thorough` tries every query on a printer that has never answered."""
        if self._is_mute:
            await self._channel.listen(0)
            return Condition.HELD if self._channel.link.unsent else Condition.READY
        self._answers = await (self._ask_again() if self._answers else self._get_in_step(thorough))
        if not self._answers:
            self._channel.forget_noise()
            return Condition.HELD if self._channel.link.unsent else Condition.SILENT
        condition = diagnose(self._answers)
        if condition is Condition.CUTTER_JAM and now() > self._cut_retried_at + _RETRY_CUT_SECONDS:
            self._cut_retried_at = now()
            self._channel.write(RETRY_CUT)  # it stays stopped until told, even when freed
            return await self.read()
        return condition

    async def _ask_again(self) -> Answers:
        if telltale := self._telltale():
            answer = await self._ask(telltale)
            if answer.items() <= self._answers.items():
                return answer and self._answers
        if self.queries != REAL_TIME:
            answers = await self._ask_singly(self.queries, ANSWER_SECONDS)
            return answers if len(answers) == len(self.queries) else {}
        answers = await self._ask(*_ROUTINE)
        if answers and not diagnose(answers).online:
            causes = await self._ask(Query.OFFLINE_CAUSE, Query.ERROR_CAUSE)
            return causes and answers | causes
        return answers

    def _telltale(self) -> Query | None:
        """The one query whose answer must change before a stopped printer can go on."""
        for query in _TELLTALES.get(diagnose(self._answers), ()):
            if not diagnose({query: self._answers.get(query, 0)}).online:
                return query
        return None

    async def _get_in_step(self, thorough: bool) -> Answers:
        channel = self._channel
        if not await channel.until(lambda: not channel.link.unsent, _DRAIN_SECONDS):
            return {}  # more questions would only pile up
        if not await self._call(thorough):
            self._unanswered_calls += 1
            return {}
        if self._unanswered_calls:
            channel.write(FILLER)  # the first may have been lost
        self._unanswered_calls = 0
        await channel.settle()
        answers = await self._ask(*REAL_TIME, seconds=channel.prompt_seconds)
        answers = answers or await self._find_answered_queries()
        self.queries = tuple(answers) or self.queries
        return answers

    async def _call(self, thorough: bool) -> bool:
        """Whether anything answers. It may be in mid-command, or owe answers to old questions."""
        channel = self._channel
        is_search = not self.queries and (
            thorough or self._unanswered_calls % _CALLS_PER_SEARCH == 0
        )
        queries = REAL_TIME if is_search else self.queries[:1] or (Query.PRINTER,)
        if not self._unanswered_calls:
            channel.write(FILLER)
        if await self._send(queries, 1, ANSWER_SECONDS + channel.port.seconds_for(len(FILLER))):
            return True
        return bool(is_search and self._may_queue() and await self._send(QUEUED, 1, ANSWER_SECONDS))

    async def _find_answered_queries(self) -> Answers:
        """Asked twice, so that a passing fault can't make a query seem unknown to the printer."""
        await self._channel.settle()
        for queries in (REAL_TIME, *(((query,) for query in QUEUED) if self._may_queue() else ())):
            if first := await self._ask_singly(queries, self._channel.prompt_seconds):
                second = await self._ask_singly(queries, self._channel.prompt_seconds)
                return second if second.keys() == first.keys() else {}
        return {}

    def _may_queue(self) -> bool:
        """Not once it has answered in real time: such replies then acknowledge its tickets."""
        return self._channel.link.wiring.lets_it_reply and not set(self.queries) & set(REAL_TIME)

    async def _ask_singly(self, queries: tuple[Query, ...], seconds: float) -> Answers:
        answers: Answers = {}
        for query in queries:
            answers |= await self._ask(query, seconds=seconds)
        return answers

    async def _ask(self, *queries: Query, seconds: float = ANSWER_SECONDS) -> Answers:
        """All the answers, or none."""
        replies = await self._send(queries, len(queries), seconds)
        return dict(zip(queries, replies, strict=False))

    async def _send(self, queries: tuple[Query, ...], wanted: int, seconds: float) -> list[int]:
        channel = self._channel
        replies = channel.in_order if queries[0] in QUEUED else channel.statuses
        await channel.drain()
        replies.clear()
        request = b"".join(query.value for query in queries)
        is_answered = await channel.ask(request, lambda: len(replies) >= wanted, seconds)
        return replies[-wanted:] if is_answered else []
