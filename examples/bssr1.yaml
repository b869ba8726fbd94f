# Two face and two fingerprint matchers on 517 people, alone and fused.
#
# The data is NIST's Biometric Scores Set Release 1, set 1, as the labelled matrices in
# github.com/melissadale/ScoreFusionApp (commit a270f5f, MIT licence). Save them under the names below in
# $MATCHBENCH_DATA/bssr1.
title: Faces and fingerprints, fused (NIST BSSR1)

systems:
  # One column of this matrix is -1 throughout. It is kept as a score; `failure: -1` would count it as failed.
  face_c: {scores: '${MATCHBENCH_DATA}/bssr1/face-C.csv'}
  face_g: {scores: '${MATCHBENCH_DATA}/bssr1/face-G.csv'}
  finger_left: {scores: '${MATCHBENCH_DATA}/bssr1/finger-left.csv'}
  finger_right: {scores: '${MATCHBENCH_DATA}/bssr1/finger-right.csv'}
  faces: {fusion: sum, of: [face_c, face_g], options: {normalize: median_mad}, fit: all}
  all_four: {fusion: sum, of: [face_c, face_g, finger_left, finger_right], options: {normalize: median_mad}, fit: all}

metrics:
  auc: {metric: auc}
  eer: {metric: eer}
  fnmr_at_1e-3: {metric: fnmr_at_fmr, options: {fmr: 1e-3}}
  rank1: {metric: rank, options: {rank: 1}}
