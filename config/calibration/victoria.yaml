# Written by `make calibrate`; docs/reproduction.md has the method.
scores:
  normal:
    mean: [0.0, 0.49043, 0.43814, 0.49102]
    spread: [1.0, 1.03173, 1.02832, 1.02392]
  screen_detected:
    mean: [2.07293, 2.2498, 2.42667, 3.59342]
    spread: [1.18874, 1.21149, 1.24418, 1.3429]
  interval:
    mean: [0.92822, 1.52639, 1.81261, 2.13475]
    spread: [1.15335, 1.11185, 1.08446, 1.07957]
  benign:
    mean: [0.96201, 0.95409, 0.94616, 1.30312]
    spread: [1.02406, 1.02951, 1.0362, 1.10994]
  no_abnormality:
    mean: [0.52008, 0.49928, 0.47849, 0.83193]
    spread: [0.91375, 0.92156, 0.9264, 1.02035]
thresholds: {band_pass_clear: 0.41701, replacement_system: 0.78594, replacement_mean: 1.82524,
  band_pass_recall: 2.27381}
readers: {cancer_mean: 0.48539, cancer_spread: 0.27809, cancer_sigma: 2.1522, cancer_tail: 0.01,
  no_cancer_mean: -1.78168, no_cancer_spread: 0.16418, no_cancer_sigma: 2.1272, correlation: 0.5}
