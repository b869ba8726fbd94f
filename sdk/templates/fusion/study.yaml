title: A first run of @NAME@ on made-up scores
systems:
  face: {scores: scores.csv, column: face}
  finger: {scores: scores.csv, column: finger}
  fused: {fusion: '@NAME@', of: [face, finger], fit: all}
