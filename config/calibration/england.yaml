# Written by `make calibrate`; docs/reproduction.md has the method.
cancer_mean: 0.90035
cancer_spread: 2.34134
cancer_sigma: 22.25947
cancer_tail: 2.98047
no_cancer_mean: -1.76565
no_cancer_spread: 0.18043
no_cancer_sigma: 6.34384
correlation: -0.00299
