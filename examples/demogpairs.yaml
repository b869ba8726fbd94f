# Two face matchers on 5,460 pairs, by ethnicity and gender.
#
# The scores are from Estévez-Almenzar, Baeza-Yates and Castillo, "A Comparison of Human and Machine Learning
# Errors in Face Recognition" (github.com/ealmenzar/Comparison-HumanMachine-Errors-FaceRecognition, commit
# dbb2116, GPL-3.0). The pairs and their labels are from DemogPairs, by Hupont and Fernández. Flatten them into
# $MATCHBENCH_DATA/demogpairs/pairs.csv, with the columns pair_id, image_a, image_b, mated, ethnicity_a,
# gender_a, ethnicity_b, gender_b, ir50 and lightcnn. The data names no subjects, so intervals resample pairs.
title: Two face matchers by ethnicity and gender (DemogPairs)

systems:
  ir50: {scores: '${MATCHBENCH_DATA}/demogpairs/pairs.csv', column: ir50}
  lightcnn: {scores: '${MATCHBENCH_DATA}/demogpairs/pairs.csv', column: lightcnn}

cohorts: [ethnicity, gender, [ethnicity, gender]]

metrics:
  auc: {metric: auc}
  eer: {metric: eer}
  fnmr_at_2e-2: {metric: fnmr_at_fmr, options: {fmr: 0.02}}
  deployed: {metric: rates_at_threshold, options: {threshold: 0.2}, systems: [ir50]}
