use: face_space
from_scratch: true
properties:
  age: [younger, older]
  gender: [female, male]
combined:
  - {gender: female, age: younger}
  - {gender: female, age: older}
  - {gender: male, age: younger}
  - {gender: male, age: older}
