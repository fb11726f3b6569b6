# Written by `make calibrate`; docs/reproduction.md has the method.
cancer_mean: 0.54975
cancer_spread: 1.9572
cancer_sigma: 3.29947
cancer_tail: 3.42311
no_cancer_mean: -1.71286
no_cancer_spread: 0.25634
no_cancer_sigma: 2.93348
correlation: 0.49032
