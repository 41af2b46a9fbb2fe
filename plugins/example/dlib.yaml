# `weights` is a folder, relative to this file.
preprocess:
  detect: {use: dlib_hog, weights: weights}
  align: {use: eyes, size: 150, eye_distance: 0.347, eye_height: 0.31}  # where dlib's own chips have the eyes
extract: {use: dlib_resnet, weights: weights}
score: {use: cosine}
decide: {fmr: 0.001}
