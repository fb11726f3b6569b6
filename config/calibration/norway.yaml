# Written by `make calibrate`; docs/reproduction.md has the method.
cancer_mean: 0.5369
cancer_spread: 0.56057
cancer_sigma: 3.27394
cancer_tail: 2.0
no_cancer_mean: -1.71267
no_cancer_spread: 0.25611
no_cancer_sigma: 2.9372
correlation: 0.47086
