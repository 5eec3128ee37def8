"""What is read from the source, because no short probe would show it."""

import pytest

from benchmark.store.replay.literals import change_between, literals_in

BEFORE = """
LATE = 500

class Settings:
    rate: float = 0.1

def loss(self, x):
    if self.calls > LATE:
        x = 0.3 * x
    return x
"""


@pytest.mark.parametrize(
    ("old", "new", "change"),
    [
        ("LATE = 500", "LATE = 400", "a number"),
        ("0.3 * x", "0.4 * x", "a number"),
        ("return x", "return x.clamp(max=5)", "clamp at 5"),
        ("return x", "return clip_grad_norm_(x, 1.0)", "clipping of gradients at 1"),
        ("return x", "return x if self.calls < 2000 else 0", "comparison with 2000"),
        ("return x", "return x.clamp(max=5) if self.settings.on else x", "clamp at 5"),
        ("return x", "return x if self.settings.off else x.clamp(max=5)", "clamp at 5"),
        ("return x", "return x.clamp(max=5) if self.settings.off or x else x", "clamp at 5"),
        ("return x", "return x.clamp(max=5) if self.settings.off else x", None),
        ("return x", "return 0 if self.settings.off > 0 and self.calls > 99 else x", None),
        ("return x", "assert len(x) < 1000\n    return x", None),
        ("0.3 * x", "x * 0.3", None),
        ("rate: float = 0.1", "rate: float = 0.2", None),
        ("LATE", "SECOND_PHASE", None),
    ],
)
def test_an_edit(old, new, change):
    then, today = (
        literals_in("m", t.encode(), {"off"}) for t in (BEFORE, BEFORE.replace(old, new))
    )
    found = change_between(then, today)
    assert change in found if change else found is None
