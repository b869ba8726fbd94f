title: A first run of @NAME@ on made-up samples
samples: {files: 'samples/{subject}/{shot}.txt'}   # For photos: 'faces/{subject}/{shot}.jpg'
systems:
  '@NAME@': {matcher: '@NAME@'}
