# Numbers printed in Frazer 2022 (medRxiv 2022.11.23.22282646). They are calibration inputs and things to compare
# with, never outputs.

# Episodes by outcome: the development set (Table 2), and the two years of the test set (Table 1).
development: {normal: 57389, screen_detected: 431, interval: 137, benign: 1093, no_abnormality: 1133}
test_years:
  2017: {normal: 241465, screen_detected: 1795, interval: 495, benign: 5258, no_abnormality: 4926}
  2018: {normal: 243101, screen_detected: 1856, interval: 496, benign: 5092, no_abnormality: 4625}

# Tables 5 and 6, as [both clear, disagree and cleared, disagree and recalled, both recall].
current:
  normal: [466722, 17608, 11, 225]
  screen_detected: [4, 0, 1159, 2488]
  interval: [849, 82, 34, 26]
  benign: [33, 0, 6793, 3524]
  no_abnormality: [50, 0, 7627, 1874]
band_pass_humans:
  normal: [152612, 8571, 5, 110]
  screen_detected: [3, 0, 468, 380]
  interval: [460, 49, 20, 13]
  benign: [20, 0, 4041, 2093]
  no_abnormality: [26, 0, 3797, 1070]

# Table 6: what the AI decides alone, as [cleared, recalled].
band_pass_ai:
  normal: [317116, 6152]
  screen_detected: [87, 2713]
  interval: [302, 147]
  benign: [2868, 1328]
  no_abnormality: [4335, 323]

# Table 5: the kept reader and the AI, as [both clear, disagree, both recall].
replacement_mean:
  normal: [458871, 24817, 878]
  screen_detected: [178, 814, 2660]
  interval: [701, 249, 42]
  benign: [2726, 5801, 1822]
  no_abnormality: [3551, 5382, 618]
replacement_system:
  normal: [371421, 109652, 3493]
  screen_detected: [54, 634, 2963]
  interval: [388, 535, 68]
  benign: [1478, 4528, 4344]
  no_abnormality: [2382, 4736, 2433]

# The text on the readers: how many, and the reads of those with over 2,500.
readers:
  all: 109
  compared: 83
  reads_of_compared: 1001027
  read_quantiles: [2645, 5144, 8474, 14414, 68225]   # least, quartiles, most
  sensitivity_sd: 10.94
  specificity_sd: 1.42
first_round: {episodes: 66174, cancer_percent: 1.15, later_cancer_percent: 0.88}
