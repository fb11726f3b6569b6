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

# What follows is for comparison only: no calibration reads it. Rates are percentages.

# Figure 1, before the development and test sets.
private_episodes: {collected: 1086355, used in the study: 808318, in the training set: 239026}

# Figure 2 and its text. `top_deciles` counts the screen-detected cancers in the ninth and the tenth.
mean_decile: {normal: 5.39, no_abnormality: 6.76, benign: 7.85, interval: 7.80, screen_detected: 9.75}
top_deciles: {9: 168, 10: 3241}

# Figure 3 and its text. `matched` is the AI's rate where its other rate is the mean reader's.
auc:
  auc: 0.92
  auc_screen_detected: 0.96
  auc_interval: 0.74
  auc_screen_detected_vs_normal: 0.96
  auc_screen_detected_vs_no_abnormality: 0.94
  auc_screen_detected_vs_benign: 0.88
mean_reader: {sensitivity: 67.6, specificity: 95.7}
matched: {sensitivity: 71.0, specificity: 96.9}

# Figure 5 and its text.
ai_vs_readers:
  ai_better: 22
  ai_more_sensitive: 36
  ai_more_specific: 21
  ai_worse: 4
  reader_sensitivity_mean: 65.94
  reader_specificity_mean: 95.73
  ai_sensitivity_mean: 71.23
  ai_sensitivity_sd: 6.22
  ai_specificity_mean: 95.75
  ai_specificity_sd: 0.59

# Table 3: the paper's own model on external images.
external:
  CSAW-CC, screen-detected only: {breast ROC: 0.989, breast PR: 0.795, episode ROC: 0.986, episode PR: 0.825}
  CSAW-CC: {breast ROC: 0.926, breast PR: 0.591, episode ROC: 0.919, episode PR: 0.628}
  CMMD: {breast ROC: 0.877, breast PR: 0.900}
  BREAST: {breast ROC: 0.968, breast PR: 0.891, episode ROC: 0.957, episode PR: 0.931}

# Table 4, with the cost in Australian dollars, and its brackets around the sensitivity of the simulated runs.
table_4:
  current:
    {sensitivity: 79.9, specificity: 96.0, tp: 3707, tn: 484413, fp: 20054, fn: 935,
     assessments: 23761, human_reads: 1051532, arbitrations: 33314, cost: 42174722}
  replacement_mean:
    {sensitivity: 77.4, specificity: 97.1, tp: 3593, tn: 489948, fp: 14519, fn: 1049,
     assessments: 18112, human_reads: 546172, arbitrations: 37063, cost: 29788970}
  replacement_system:
    {sensitivity: 82.6, specificity: 96.1, tp: 3833, tn: 484858, fp: 19609, fn: 809,
     assessments: 23442, human_reads: 629194, arbitrations: 120085, cost: 38501280}
  band_pass:
    {sensitivity: 80.6, specificity: 96.2, tp: 3741, tn: 485548, fp: 18919, fn: 901,
     assessments: 22660, human_reads: 364427, arbitrations: 16951, cost: 33897520}
table_4_runs: {replacement_mean: [76.9, 77.9], replacement_system: [82.0, 83.1]}

# The discussion: the third reader's accuracy, and the point beyond which the AI does better alone.
arbiter: {sensitivity: 95.9, specificity: 55.4}
break_even: {sensitivity: 97.2, specificity: 96.7}
