# Step 1 of docs/going-live.md. The data are synthetic, and written by ../generate.py.
cohorts:
  past:
    file: past.csv
    synthetic: true
    sample: consecutive                  # its high rate of cancer is not from sampling
    codes:
      outcome: {no_cancer: [N], screen_detected: [SDC], interval: [IC]}
    development: {before: 2019-07-01}
pathways:
  triage:                                # the AI clears the lowest 40% on each device
    routes: [clear, standard]
    thresholds: {quantile: [0.4]}
  standalone:
episodes_per_year: 14400
