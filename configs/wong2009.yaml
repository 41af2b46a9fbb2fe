# Wong, Sanderson and Lovell (2009): multi-angle models, from one frontal photo and eight synthesised views.
preprocess:
  detect: {use: gradient_scan}
  align: {use: eyes, size: 64}
augment:
  - use: pose_regression
    yaws: [-60, -40, -30, -15, 15, 30, 40, 60]
    block: 8
    overlap: 0.875
    coefficients: 16
    tolerance: 1
extract: {use: pca, components: 40}
score:
  use: gmm_join
  impostors: {use: prototypes, count: 32}
decide: {fmr: 0.001}
