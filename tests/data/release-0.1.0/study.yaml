# Simulated people. OLD stands before the name of each plugin that is built from the released sources.
seed: 7
samples:
  simulate:
    conditions: {session: [enrolment, probe]}
    cohorts:
      - {subjects: 60, samples: 1, noise: 0.9, likeness: 0.2, attributes: {race: a}}
      - {subjects: 60, samples: 1, noise: 0.8, likeness: 0.1, attributes: {race: b}}
pairs: {probe: {session: probe}, reference: {session: enrolment}}
systems:
  one: {matcher: OLDsimulated, options: {noise: 0.5}}
  two: {matcher: OLDsimulated, options: {noise: 0.8}}
  both: {fusion: OLDweighted_sum, of: [one, two], options: {weights: [2, 1]}}
cohorts: [race]
metrics:
  low: {metric: OLDfnmr_at_fmr, options: {fmr: 0.01}}
  first: {metric: OLDrank, options: {rank: 1}}
comparisons:
  gap: {difference: low.fnmr, system: one, cohorts: [race=a, race=b]}
designs:
  plan: {design: OLDstratified, options: {bound: 0.02, z: 2}, strata: strata.csv}
