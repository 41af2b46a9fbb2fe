# Small networks of our own. It needs no download and no network.
preprocess:
  detect: {use: small_detector}
  align: {use: five_point}
augment:
  - {use: low_resolution, heights: [24]}
extract: {use: small_embedder}
score: {use: multi_condition}
decide: {fmr: 0.001}
