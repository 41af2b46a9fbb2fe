preprocess:
  detect: {use: yunet}
  align: {use: five_point}
extract: {use: onnx, model: sface}
score: {use: cosine}
decide: {fmr: 0.001}
