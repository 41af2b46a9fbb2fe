# YuNet and SFace, with the gallery made to meet the probe. It needs the two model files.
preprocess:
  detect: {use: yunet}
  align: {use: five_point}
augment:
  - {use: low_resolution, heights: [24]}
extract: {use: onnx_map, model: sface, int8_range: [-4, 10]}
score:
  use: multi_condition
  impostors: {use: prototypes, count: 400}
decide: {fmr: 0.001}
