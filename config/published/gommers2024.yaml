# Numbers printed in Gommers 2024 (Medical Decision Making 44:828). They are calibration inputs and things to
# compare with, never outputs. Rates are percentages unless the key says otherwise.
#
# table_2: [TPR, FPR], with single reading from the text. Norway's FPR under similar_total is illegible in our copy.
# half_width: of random pairing's Bonferroni-corrected interval, [TPR, FPR].
# intervals: of the other rows, [TPR, FPR]. A few last digits are damaged in our copy, and read as centred on the rate.
# asterisks: the strategies that Table 2 stars, [for TPR, for FPR].
# correlations: Pearson r of modelled with observed values (Figure 4).
# figure_7: flagged examinations in the Bernoulli-sampled year.

sweden:
  arbitration: any_recall
  years: [2008, 2015]
  ages: [40, 74]
  table_1:
    examinations: 936621
    women: 390680
    age_quartiles: [46, 53, 62]
    recalled_per_1000: 17.8
    detected_per_1000: 3.3
    interval_per_1000: 1.8
    readers: 33
    reader_tpr: 63.0
    reader_fpr: 3.5
    pairs: 58
    pair_tpr: 70.3
    pair_fpr: 5.0
    disagreement: 2.3
  table_2:
    similar_fpr: [66.81, 4.50]
    similar_total: [65.10, 4.60]
    similar_tpr: [64.72, 4.67]
    opposite_tpr: [67.99, 4.75]
    opposite_total: [68.01, 4.79]
    opposite_fpr: [67.87, 4.80]
    random: [67.95, 4.74]
    single: [60.46, 3.50]
  half_width: [1.305, 0.04]
  intervals:
    similar_fpr: [[65.48, 68.14], [4.46, 4.54]]
    similar_total: [[63.74, 66.45], [4.56, 4.64]]
    similar_tpr: [[63.36, 66.07], [4.63, 4.72]]
    opposite_tpr: [[66.69, 69.29], [4.71, 4.79]]
    opposite_total: [[66.71, 69.32], [4.75, 4.83]]
    opposite_fpr: [[66.55, 69.19], [4.76, 4.84]]
    single: [[59.08, 61.83], [3.47, 3.54]]
  asterisks: [[similar_total, similar_tpr], [similar_fpr, similar_total]]
  correlations: {tpr: 0.969, fpr: 0.978, cancer_disagreement: 0.727, no_cancer_disagreement: 0.709}
  figure_7:
    cancer: {random: 5084, similar_tpr: 4859}
    no_cancer: {random: 68866, similar_fpr: 65261, opposite_fpr: 69605}

england:
  arbitration: disagreements
  years: [2012, 2014]
  ages: [47, 73]
  table_1:
    examinations: 435281
    women: 435281
    age_quartiles: [53, 59, 65]
    recalled_per_1000: 41.1
    detected_per_1000: 9.2
    interval_per_1000: 2.2
    readers: 206
    reader_tpr: 78.2
    reader_fpr: 4.1
    pairs: 193
    pair_tpr: 83.0
    pair_fpr: 5.5
    disagreement: 3.0
  table_2:
    similar_fpr: [85.42, 5.51]
    similar_total: [81.35, 5.74]
    similar_tpr: [81.23, 5.77]
    opposite_tpr: [86.17, 5.77]
    opposite_total: [86.17, 5.78]
    opposite_fpr: [85.34, 5.84]
    random: [85.38, 5.76]
    single: [78.72, 4.17]
  half_width: [0.65, 0.045]
  intervals:
    similar_fpr: [[84.77, 86.07], [5.47, 5.56]]
    similar_total: [[80.64, 82.05], [5.70, 5.78]]
    similar_tpr: [[80.52, 81.95], [5.72, 5.81]]
    opposite_tpr: [[85.54, 86.79], [5.72, 5.81]]
    opposite_total: [[85.55, 86.79], [5.74, 5.83]]
    opposite_fpr: [[84.70, 85.97], [5.80, 5.89]]
    single: [[77.97, 79.48], [4.13, 4.21]]
  asterisks: [[similar_total, similar_tpr], [similar_fpr]]
  correlations: {tpr: 0.973, fpr: 0.990, cancer_disagreement: 0.658, no_cancer_disagreement: 0.846}
  figure_7:
    cancer: {random: 14364, similar_tpr: 13683}
    no_cancer: {random: 83073, similar_fpr: 79626, opposite_fpr: 84364}

norway:
  arbitration: any_recall
  years: [2004, 2018]
  ages: [50, 69]
  table_1:
    examinations: 1820053
    women: 653161
    age_quartiles: [54, 59, 64]
    recalled_per_1000: 29.7
    detected_per_1000: 5.8
    interval_per_1000: 1.8
    readers: 120
    reader_tpr: 70.2
    reader_fpr: 5.1
    pairs: 223
    pair_tpr: 81.6
    pair_fpr: 8.0
    disagreement: 5.6
  table_2:
    similar_fpr: [80.30, 8.03]
    similar_total: [78.93, null]
    similar_tpr: [78.83, 8.26]
    opposite_tpr: [80.44, 8.30]
    opposite_total: [80.49, 8.34]
    opposite_fpr: [80.53, 8.40]
    random: [80.66, 8.30]
    single: [69.53, 5.10]
  half_width: [0.73, 0.04]
  intervals:
    similar_fpr: [[79.57, 81.04], [7.99, 8.07]]
    similar_total: [[78.16, 79.70], null]
    similar_tpr: [[78.06, 79.60], [8.22, 8.30]]
    opposite_tpr: [[79.70, 81.17], [8.26, 8.34]]
    opposite_total: [[79.76, 81.22], [8.30, 8.38]]
    opposite_fpr: [[79.80, 81.27], [8.36, 8.44]]
    single: [[68.68, 70.39], [5.06, 5.13]]
  asterisks: [[similar_total, similar_tpr], [similar_fpr, opposite_fpr]]
  correlations: {tpr: 0.988, fpr: 0.996, cancer_disagreement: 0.532, no_cancer_disagreement: 0.923}
  figure_7:
    cancer: {random: 9000, similar_tpr: 8808}
    no_cancer: {random: 120146, similar_fpr: 116671, opposite_fpr: 121773}
