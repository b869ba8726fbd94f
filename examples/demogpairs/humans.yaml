# People and two face matchers on the same 540 pairs, from Estévez-Almenzar, Baeza-Yates and Castillo, "A
# Comparison of Human and Machine Learning Errors in Face Recognition". The pairs and their labels are from
# DemogPairs (Hupont and Fernández). MATCHBENCH_DATA names the folder that holds `demogpairs`.
#
# The rated pairs are NOT a random sample: 360 are pairs on which a matcher erred, and 180 were drawn from the
# 5,097 on which neither did. Figures on `all` therefore understate the matchers far more than the people.
# The data has no subject ids, and its rater ids are reconstructed.
title: People and matchers on DemogPairs (pairs picked mostly for the matchers' errors, not at random)

pairs: {list: '${MATCHBENCH_DATA}/demogpairs/ratings.csv'}

systems:
  ir50: {scores: '${MATCHBENCH_DATA}/demogpairs/pairs.csv', column: ir50, distance: false}
  lightcnn: {scores: '${MATCHBENCH_DATA}/demogpairs/pairs.csv', column: lightcnn, distance: false}
  humans: {ratings: '${MATCHBENCH_DATA}/demogpairs/ratings.csv', scale: [0, 1, 2, 3, 4], same: [3, 4]}

cohorts: [probe.ethnicity]

metrics:
  auc: {metric: auc}
  a_prime: {metric: a_prime, systems: [humans]}

comparisons:
  stability: {stability: auc.auc, systems: [humans, ir50, lightcnn], across: probe.ethnicity}
