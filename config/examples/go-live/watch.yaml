# Step 3 of docs/going-live.md. It needs chosen.yaml, which `doubleread lock` writes.
cohorts:
  later:
    file: later.csv                      # episodes with outcomes, which the pathway has never seen
    monitor: live.csv                    # episodes since go-live
    synthetic: true
    sample: consecutive
    codes:
      outcome: {no_cancer: [N], screen_detected: [SDC], interval: [IC]}
pathways:
  chosen: {locked: chosen.yaml}
episodes_per_year: 14400
