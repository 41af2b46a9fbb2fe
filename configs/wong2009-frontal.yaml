# The baseline of Wong, Sanderson and Lovell (2009): wong2009 without its synthesised views.
preprocess:
  detect: {use: gradient_scan}
  align: {use: eyes, size: 64}
augment: []
extract: {use: pca, components: 40}
score:
  use: gmm_join
  impostors: {use: prototypes, count: 32}
decide: {fmr: 0.001}
