"""Explain an output folder in words, from its verdicts: python examples/explain.py DIR"""

import sys

from nuggetjudge import Scores

scores = Scores.load(sys.argv[1])
print("\nHow to read this")
print("  nugget_vital_strict  the share of the vital facts that a run states in full")
print("  support_precision    how well the cited passages back the sentences that cite them")
print("  support_recall       the same, with each uncited sentence counting 0")
print("  With few topics the intervals are wide, so a small lead means little.")

for standing in scores.summary.leaderboard:
    own = [j for j in scores.judgments if j.run == standing.run and j.value == 0]
    missed = [j for j in own if j.judge == "nuggets" and j.weight == 1]
    unsupported = [j for j in own if j.judge == "support" and not j.position]
    print(f"\n{standing.run}: vital facts missed {len(missed)}, claims unbacked {len(unsupported)}")
    for judgment in missed[:1]:
        print(f"  missed:   {judgment.claim}")
    for judgment in unsupported[:3]:
        print(f"  unbacked: {judgment.claim}\n            ({judgment.reason})")
