title: A first run of @NAME@ on made-up samples
samples: {files: 'samples/{subject}/{shot}.txt'}   # For photos: 'faces/{subject}/{shot}.jpg'
systems:
  '@NAME@':
    matcher: python
    options: {file: '@NAME@.py', interpreter: python3}   # Or your environment's bin/python.
