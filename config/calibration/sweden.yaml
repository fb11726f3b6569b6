# Written by `make calibrate`; docs/reproduction.md has the method.
cancer_mean: 0.27412
cancer_spread: 0.41925
cancer_sigma: 11.02177
cancer_tail: 1.99888
no_cancer_mean: -1.84491
no_cancer_spread: 0.1744
no_cancer_sigma: 7.48828
correlation: 0.65712
