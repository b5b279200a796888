"""The judge for a trial or a replay, which needs to outlive no restart."""

from collections.abc import Sequence

from depthid.domain.alert import Alert
from depthid.domain.events import Event
from depthid.domain.rule import Rule
from depthid.site.alerts.judge import judge
from depthid.site.alerts.moment import Household, Moment
from depthid.site.alerts.notes import Notes
from depthid.site.subject import Subject


class Watch:
    def __init__(self, rules: Sequence[Rule], household: Household | None = None) -> None:
        self._household = household or Household()
        self.notes: dict[Rule, Notes] = {rule: {} for rule in rules}

    def step(self, now_s: float, events: Sequence[Event], subjects: Sequence[Subject]) -> list[Alert]:
        """With a site's new events, and its subjects after them."""
        return self.take(Moment.of(now_s, subjects, events, {}))

    def take(self, moment: Moment) -> list[Alert]:
        raised = []
        for rule, notes in self.notes.items():
            alerts, self.notes[rule] = judge(rule, notes, moment, self._household)
            raised += alerts
        return raised
