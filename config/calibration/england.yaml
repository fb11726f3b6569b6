# Written by `make calibrate`; docs/reproduction.md has the method.
cancer_mean: 0.89668
cancer_spread: 2.33163
cancer_sigma: 22.28016
cancer_tail: 2.99203
no_cancer_mean: -1.76532
no_cancer_spread: 0.17807
no_cancer_sigma: 6.34276
correlation: 0.00318
