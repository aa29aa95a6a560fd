"""Clocks and tables."""

import time


def best(*actions, repeats=3):
    """Each action's best time in seconds. They take turns, so that a busy moment hits them all."""
    times = [[] for _ in actions]
    for _ in range(repeats):
        for action, taken in zip(actions, times, strict=True):
            began = time.perf_counter()
            action()
            taken.append(time.perf_counter() - began)
    return [min(taken) for taken in times]


def table(title, headings, rows):
    print(f"\n## {title}\n")
    for row in (headings, ["---"] * len(headings)):
        print("|", " | ".join(row), "|")
    for row in rows:
        print("|", " | ".join(map(str, row)), "|", flush=True)


def ratio(one, other):
    return f"{one / other:.1f}x"


def once(action):
    return best(action, repeats=1)[0]
