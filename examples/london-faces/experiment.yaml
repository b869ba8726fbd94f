title: dlib on the London faces, neutral against smiling
samples:
  files: '${MATCHBENCH_DATA}/london-faces/{expression}_front/{subject}_{shot}.jpg'
  names: {subject: face_id, ethnicity: face_eth, gender: face_gender}
subjects: '${MATCHBENCH_DATA}/london-faces/london_info.csv'
pairs:
  probe: {expression: smiling}
  reference: {expression: neutral}
systems:
  dlib: {matcher: dlib_face, options: {models: '${MATCHBENCH_DLIB_MODELS}'}}
cohorts: [ethnicity, gender]
