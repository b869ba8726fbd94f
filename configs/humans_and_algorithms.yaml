# Experiment 2 of Phillips, Jiang, Narvekar, Ayyad and O'Toole (2011), "An other-race effect for face
# recognition algorithms": 26 people and two fused algorithms on the same 80 pairs of medium difficulty.
# The population, the algorithms and their fit are those of other_race_effect.yaml.
#
# The faces, algorithms and people are SIMULATED, and no figure is the paper's.
#
# For real data, replace `samples` and the matchers as other_race_effect.yaml shows, and run once without
# `humans`, its metrics and the comparisons. Show people the lists in the output's trials/ folder, then add:
#   humans: {ratings: ratings.csv, scale: [5, 4, 3, 2, 1], same: [1, 2]}
# where ratings.csv has the columns rater, rater_race, probe_id, reference_id and rating.
title: Humans and algorithms on own-race and other-race faces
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
  trials:
    design: medium_difficulty
    options: {pairs: 80}  # for each race, 20 mated and 20 non-mated
    blocks: {race: [east_asian, caucasian]}
    balance: {sex: {f: 0.4, m: 0.6}}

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
    of: [west_1, west_2, west_3, west_4, west_5, west_6, west_7, west_8]
    options: {normalize: median_mad}
    fit: {pairs: 6849}
  east_asian:
    title: East Asian fusion
    description: Five algorithms that are most familiar with East Asian faces.
    fusion: sum
    of: [east_1, east_2, east_3, east_4, east_5]
    options: {normalize: median_mad}
    fit: {pairs: 6849}
  humans:  # They rate from 1 (sure they are the same) to 5; 1 and 2 count as "same".
    ratings:
      simulate:
        - {attributes: {race: caucasian}, raters: 16, familiar: race=caucasian, noise: 0.5}
        - {attributes: {race: east_asian}, raters: 10, familiar: race=east_asian, noise: 0.5}

cohorts: [race]

metrics:
  auc: {metric: auc, systems: [humans, western, east_asian]}
  a_prime: {metric: a_prime, systems: [humans]}
  d_prime: {metric: d_prime, systems: [humans]}
  a_prime_1_to_3: {metric: a_prime, options: {threshold: 3}, systems: [humans]}  # the paper's other cut

comparisons:
  people:
    title: Do people recognise faces of their own race better?
    anova: a_prime.a_prime
    system: humans
    between: rater_race
    within: race
  algorithms:
    title: Do the algorithms do better on the race of their origin?
    interaction: auc.auc
    systems: [east_asian, western]
    cohorts: [race=east_asian, race=caucasian]
  stability:
    title: Who is steadiest from one race to the other?
    description: This test also counts the choice of the 80 pairs as chance, so it asks more of the data than the first.
    stability: auc.auc
    for_raters: a_prime.a_prime
    systems: [humans, western, east_asian]
    across: race
    between: rater_race
