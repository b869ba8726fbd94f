title: dlib on the ORL faces
samples: {files: '${MATCHBENCH_DATA}/orl-faces/{subject}/{shot}.pgm'}
systems:
  dlib: {matcher: dlib_face, options: {models: '${MATCHBENCH_DLIB_MODELS}'}}
