# Experiment 1 of Phillips, Jiang, Narvekar, Ayyad and O'Toole (2011), "An other-race effect for face
# recognition algorithms", at its scale: 13 algorithms, 7 million pairs, 6,849 of them for fitting.
#
# The paper's scores are not public, so the faces and algorithms are SIMULATED and no figure is the paper's.
# To see the study find nothing, add:  --set samples.simulate.other_race_effect=0
#
# For real data, replace `samples` with a table and each simulated matcher with scores or your own matcher:
#   samples: samples.csv                 # id, subject, race, age, lighting
#   systems:
#     west_1: {scores: west_1.csv}       # probe_id, reference_id, score; or a labelled matrix
title: The other-race effect in face recognition algorithms
seed: 2011

samples:
  simulate:
    other_race_effect: 0.45
    conditions: {lighting: [controlled, uncontrolled]}
    cohorts:  # `samples` are of each subject in each lighting
      - {attributes: {race: east_asian, sex: f, age: {min: 18, max: 35}}, subjects: 17, samples: 11}
      - {attributes: {race: east_asian, sex: m, age: {min: 18, max: 35}}, subjects: 25, samples: 11}
      - {attributes: {race: caucasian, sex: f, age: {min: 18, max: 35}}, subjects: 92, samples: 8}
      - {attributes: {race: caucasian, sex: m, age: {min: 18, max: 35}}, subjects: 137, samples: 8}
      - {attributes: {race: other, sex: f, age: {min: 18, max: 35}}, subjects: 18, samples: 8}
      - {attributes: {race: other, sex: m, age: {min: 18, max: 35}}, subjects: 26, samples: 8}

pairs:
  probe: {lighting: uncontrolled, age: {min: 18, max: 35}}
  reference: {lighting: controlled, age: {min: 18, max: 35}}

systems:
  west_1: {matcher: simulated, options: {variant: 1, familiar: race=caucasian, noise: 0.5, offset: 0, scale: 1}}
  west_2: {matcher: simulated, options: {variant: 2, familiar: race=caucasian, noise: 0.55, offset: 50, scale: 100}}
  west_3: {matcher: simulated, options: {variant: 3, familiar: race=caucasian, noise: 0.6, offset: -2, scale: 4}}
  west_4: {matcher: simulated, options: {variant: 4, familiar: race=caucasian, noise: 0.65, offset: 0, scale: 1000}}
  west_5: {matcher: simulated, options: {variant: 5, familiar: race=caucasian, noise: 0.7, offset: 0.5, scale: 0.5}}
  west_6: {matcher: simulated, options: {variant: 6, familiar: race=caucasian, noise: 0.6, offset: 10, scale: 20}}
  west_7: {matcher: simulated, options: {variant: 7, familiar: race=caucasian, noise: 0.55, offset: 0, scale: 255}}
  west_8: {matcher: simulated, options: {variant: 8, familiar: race=caucasian, noise: 0.75, offset: 1, scale: 2}}
  east_1: {matcher: simulated, options: {variant: 9, familiar: race=east_asian, noise: 0.5, offset: 0, scale: 1}}
  east_2: {matcher: simulated, options: {variant: 10, familiar: race=east_asian, noise: 0.55, offset: 100, scale: 50}}
  east_3: {matcher: simulated, options: {variant: 11, familiar: race=east_asian, noise: 0.6, offset: 0, scale: 10}}
  east_4: {matcher: simulated, options: {variant: 12, familiar: race=east_asian, noise: 0.5, offset: 0.5, scale: 0.5}}
  east_5: {matcher: simulated, options: {variant: 13, familiar: race=east_asian, noise: 0.65, offset: -20, scale: 80}}
  western:
    title: Western fusion
    description: Eight algorithms that are most familiar with Caucasian faces.
    fusion: sum
    of: &western [west_1, west_2, west_3, west_4, west_5, west_6, west_7, west_8]
    options: {normalize: median_mad}
    fit: {pairs: 6849}
  east_asian:
    title: East Asian fusion
    description: Five algorithms that are most familiar with East Asian faces.
    fusion: sum
    of: &east_asian [east_1, east_2, east_3, east_4, east_5]
    options: {normalize: median_mad}
    fit: {pairs: 6849}

cohorts: [race]

metrics:
  auc: {metric: auc, systems: &fused [western, east_asian]}
  # The paper's ROCs: each race has its own threshold.
  own: {metric: fnmr_at_fmr, options: {fmr: 1e-3}, threshold_from: cohort}
  # As deployed: one threshold for everyone.
  shared: {metric: fnmr_at_fmr, options: {fmr: 1e-3}, systems: *fused}
  fairness: {metric: fairness, options: {fmr: 1e-3}, systems: *fused}

comparisons:
  effect:
    title: Does each fusion do better on the race of its origin?
    interaction: own.fnmr
    systems: [east_asian, western]
    cohorts: &races [race=east_asian, race=caucasian]
  origin:
    title: Do the 13 algorithms differ by their origin?
    permutation: own.fnmr
    origins: {east_asian: *east_asian, western: *western}
    cohorts: *races
