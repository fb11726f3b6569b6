# Written by `make calibrate`; docs/reproduction.md has the method.
cancer_mean: 0.2885
cancer_spread: 1.48193
cancer_sigma: 10.47493
cancer_tail: 3.90775
no_cancer_mean: -1.84428
no_cancer_spread: 0.17373
no_cancer_sigma: 7.51213
correlation: 0.69255
