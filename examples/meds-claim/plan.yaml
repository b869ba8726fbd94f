# Sizes a test of the claim "FNMR is at most 3% in every group", and draws its subjects from NIST's MEDS.
title: Sizing a claim on the MEDS frame
seed: 19795

designs:
  recruits:
    title: FNMR of at most 3% in every group
    design: claim
    options: {at_most: 0.03, confidence: 0.95, power: 0.8}
    rate: 0.004  # Made up: the FNMR that the vendor expects.
    frame: {file: '${MATCHBENCH_DATA}/openbr-meds/subject_metadata.csv', unit: subject_id, by: [rac]}
