# Judges the claim on the outcomes that simulate_outcomes.py made up. They say nothing about any real system.
title: A claim judged on simulated outcomes
simulated: true

designs:
  every_group:
    title: Simulated outcomes of everyone who was drawn
    design: claim
    collected: {file: simulated.csv, outcome: simulated_rejection}
  large_groups:
    title: Simulated outcomes of the two groups that the frame could fill
    design: claim
    collected: {file: simulated.csv, outcome: simulated_rejection, leave_out: [rac=A, rac=I, rac=U]}

requirements:
  full_claim: {design: every_group, at_most: 0.03, confidence: 0.95}
  narrow_claim: {design: large_groups, at_most: 0.03, confidence: 0.95}
