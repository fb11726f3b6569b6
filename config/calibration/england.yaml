# Written by `make calibrate`; docs/reproduction.md has the method.
cancer_mean: 0.86194
cancer_spread: 0.62705
cancer_sigma: 7.04773
cancer_tail: 1.99188
no_cancer_mean: -1.76632
no_cancer_spread: 0.18094
no_cancer_sigma: 6.36493
correlation: 0.00113
