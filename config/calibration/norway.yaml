# Written by `make calibrate`; docs/reproduction.md has the method.
cancer_mean: 0.55165
cancer_spread: 2.34375
cancer_sigma: 3.29875
cancer_tail: 3.62443
no_cancer_mean: -1.71291
no_cancer_spread: 0.2568
no_cancer_sigma: 2.93509
correlation: 0.49943
