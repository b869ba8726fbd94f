# Ramadan, Culp, Ryan and Cukic, "Multi-Stage Stratified Sampling for the Design of Large Scale Biometric
# Systems". The `slides_` designs recompute the sample sizes from the rates that the slides print. The
# slides' scores are not public, so everything else runs on simulated people.
title: Stratified sampling
seed: 2013

# For real data, put `samples: samples.csv` here, and `face: {scores: scores.csv}` under `systems`.
samples:
  simulate:
    conditions: {session: [enrolment, probe]}
    cohorts:
      - {subjects: 2500, samples: 1, noise: 0.70, likeness: 0.22,
         attributes: {race: black, sex: female, site: {min: 1, max: 50}, birth_month: {min: 1, max: 12}}}
      - {subjects: 2500, samples: 1, noise: 0.65, likeness: 0.16,
         attributes: {race: black, sex: male, site: {min: 51, max: 100}, birth_month: {min: 1, max: 12}}}
      - {subjects: 2500, samples: 1, noise: 0.65, likeness: 0.10,
         attributes: {race: white, sex: female, site: {min: 101, max: 150}, birth_month: {min: 1, max: 12}}}
      - {subjects: 2500, samples: 1, noise: 0.60, likeness: 0.08,
         attributes: {race: white, sex: male, site: {min: 151, max: 200}, birth_month: {min: 1, max: 12}}}
pairs:
  probe: {session: probe}
  reference: {session: enrolment}
systems:
  face: {matcher: simulated, options: {noise: 0.5}}

cohorts: [[race, sex]]
metrics:
  low: {metric: fnmr_at_fmr, options: {fmr: 1e-4}}
  rank1: {metric: rank, options: {rank: 1}}
  cmc: {metric: cmc, options: {max_rank: 10}}
  impostors: {metric: impostor_correlation}

designs:
  # ---- The slides' sizes. Their z is 2. ----
  slides_simple:
    title: 'Slides: simple, of 10,000'
    design: simple_random
    options: {bound: 0.01, z: 2}
    population: 10000
    rate: 0.853
    printed: {sizes: {all: 3341}}
  slides_neyman:
    title: 'Slides: Neyman, of 10,000'
    design: stratified
    options: {bound: 0.01, z: 2}
    population: 10000
    strata: strata/slides.csv
    printed:
      sizes: {all: 3109, black_female: 933, black_male: 777, white_female: 777, white_male: 622}
      note: >-
        the slides split the total by shares rounded to 30, 25, 25 and 20%. Their saving of 232 is against a
        simple sample at a rate of 0.853, but these strata average 0.8648
  slides_simple_billion:
    title: 'Slides: simple, of a billion'
    design: simple_random
    options: {bound: 0.01, z: 2}
    population: 1e9
    rate: 0.853
    printed: {sizes: {all: 5016}}
  slides_neyman_billion:
    title: 'Slides: Neyman, of a billion'
    design: stratified
    options: {bound: 0.01, z: 2}
    population: 1e9
    strata: strata/slides.csv
    printed:
      sizes: {all: 4544, black_female: 1363, black_male: 1136, white_female: 1136, white_male: 909}
      note: the slides use the same rounded shares, and their saving of about 10% again compares two different rates
  slides_simple_fine:
    title: 'Slides: simple, finer bound'
    design: simple_random
    options: {bound: 0.0001, z: 2}
    population: 1e9
    rate: 0.853
    printed: {sizes: {all: 47760886}}
  slides_neyman_fine:
    title: 'Slides: Neyman, finer bound'
    design: stratified
    options: {bound: 0.0001, z: 2}
    population: 1e9
    strata: strata/slides.csv
    printed:
      sizes: {all: 43430444, black_female: 13029133, black_male: 10857611, white_female: 10857611, white_male: 8686089}
      note: the slides round the total down, which just misses the bound, and use the same rounded shares

  # ---- The simulated population: plan, draw 1,000 times, and estimate the verification rate. ----
  simple:
    title: Simple random
    description: Everyone is as likely to be drawn.
    design: simple_random
    options: {bound: 0.01}
    pilot: {system: face, value: low.tmr, by: [race, sex]}
    frame: pilot
    repeats: 1000
  systematic:
    title: Systematic
    description: People are taken from the list at equal steps, after a random start.
    design: systematic
    options: {bound: 0.01}
    pilot: {system: face, value: low.tmr, by: [race, sex]}
    frame: pilot
    repeats: 1000
  neyman:
    title: Neyman, by race and sex
    description: A stratum gets more of the sample where its outcomes vary more.
    design: stratified
    options: {bound: 0.01}
    pilot:
      system: face
      value: low.tmr
      by: [race, sex]
      candidates: [race, sex, [race, sex], birth_month]
      label_errors: {of: race, swapped: [0.1, 0.33]}
    frame: pilot
    repeats: 1000
  by_site:
    title: Sites, then people
    description: Sites are drawn first, since each one costs money to open.
    design: multistage
    options: {bound: 0.01, site_cost: 500, subject_cost: 20}
    pilot: {system: face, value: low.tmr, by: [race, sex], site: site}
    frame: pilot
    repeats: 1000

  # ---- The same population as the pilot of a larger one, with a made-up mix and made-up costs. ----
  deployment:
    title: Cheapest for a deployment
    description: The mix of people and their costs are made up.
    design: stratified
    options: {bound: 0.01, allocation: cost}
    population: 1e9
    pilot: {system: face, value: low.fnmr, by: [race, sex]}
    strata: strata/deployment.csv
  rank1:
    title: Rank-1 rate
    design: stratified
    options: {bound: 0.01}
    pilot: {system: face, value: rank1.rate, by: [race, sex]}
  fmr:
    title: FMR of 0.01%
    design: target_fmr
    options: {fmr: 1e-4}
    pilot: {system: face, value: low.fmr}
