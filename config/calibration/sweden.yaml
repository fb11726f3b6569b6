# Written by `make calibrate`; docs/reproduction.md has the method.
cancer_mean: 0.26001
cancer_spread: 1.26213
cancer_sigma: 10.27486
cancer_tail: 3.62731
no_cancer_mean: -1.84426
no_cancer_spread: 0.17435
no_cancer_sigma: 7.49164
correlation: 0.67139
