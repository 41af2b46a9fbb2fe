# Small networks of our own. It needs no download and no network.
preprocess:
  detect: {use: small_detector}
  align: {use: five_point}
  track: {use: motion, upright_confidence: 0.96}
augment:
  - {use: low_resolution, heights: [24]}
extract: {use: small_embedder}
score: {use: multi_condition}
# A small network's maps are more alike than SFace's, so the usual discount would turn holders away.
normalise: {use: cohort, shared_look: 0.12}
decide: {fmr: 0.001}
