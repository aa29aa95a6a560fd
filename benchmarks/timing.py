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


def against(ratio, goal, *, at_most=False):
    met = ratio <= goal if at_most else ratio >= goal
    return f"{ratio:.1f}x" + ("" if met else " (miss)")
