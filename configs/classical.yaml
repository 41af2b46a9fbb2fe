# How far the 2009 paper's method goes with better parts. It needs no download.
preprocess:
  detect: {use: gradient_scan}
  align: {use: eye_mouth}
augment:
  - use: pose_regression
    yaws: [-90, -40, 40, 90]
    overlap: 0.5
    ridge: 2
    mirror: true
    follow: true
    detail: 1
    colour: true
extract: {use: local_cca}
score:
  use: gmm_join
  impostors: {use: prototypes, count: 32}
  multi_angle: true
  variance: 0.05
decide: {fmr: 0.001}
