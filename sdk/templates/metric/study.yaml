title: A first run of @NAME@ on made-up scores
systems:
  face: {scores: scores.csv}
metrics:
  '@NAME@': {metric: '@NAME@', options: {fmr: 0.2}}
