# The defaults. Your own file is merged over this one, except that its `cohorts` and `pathways` replace these.
# Any section but `cohorts` may be repeated inside a cohort, for that cohort alone. docs/config.md has every key.

seed: 1

reader_model:
  estimator: shrunk       # or paper (Gommers 2024), or exact (maximum likelihood)
  min_pair_cancers: 17    # `paper` leaves out pairs who read fewer cancers together
  draws: 400              # posterior draws behind the intervals of the readers and of the pairing advice

pairing:
  days: 365
  exams_per_day: 4000
  batches_per_day: 32
  readers_per_day: 16
  across_sites: false           # true: the advice pairs across sites even where readers keep to their own
  goal: fewest_recalls          # of the `optimal` strategy: the fewest final false recalls, at no loss of cancers found.
                                # On flags, before arbitration: fewest_false_positives, or most_cancers
  tpr_weight:                   # lambda in FPR - lambda × TPR, on the goal's rates; unset, it follows from the goal

# Routes go from the lowest scores to the highest. With no `thresholds`, they are searched for.
pathways:
  standalone:
    routes: [clear, recall]
    search: {goal: most_cancers}
  normal_triage:
    routes: [clear, standard]
    search: {goal: fewest_reads}
  triage_to_single:       # as in the MASAI trial: only the top tenth is double read
    routes: [single, standard]
    any_recall_routes: [single_arbitrated, standard]   # where every flag goes to a consensus meeting, these do too
    thresholds: {quantile: [0.9]}
  replacement:
    routes: [ai_reader_no, ai_reader_yes]
    search: {goal: most_cancers}
  ai_check:
    routes: [ai_check_no, ai_check_yes]
    search: {goal: most_cancers}
  ai_arbiter:
    routes: [ai_arbiter_no, ai_arbiter_yes]
    search: {goal: most_cancers}
  safety_net:
    routes: [standard, safety_net]
    thresholds: {quantile: [0.97]}
  band_pass:
    routes: [clear, standard, recall]
  band_pass_single:
    routes: [clear, single, recall]
    search: {goal: most_cancers}
  reader_referral:
    routes: [ai_reader_no, standard, ai_reader_yes]
    search: {goal: fewest_reads}
  five_band:
    routes: [clear, ai_reader_no, standard, ai_reader_yes, recall]
  ai_second_reader:       # the AI recalls what it scores highest, whatever the reader says
    only_for: single_reading
    routes: [standard, ai_reader_yes]
    search: {goal: more_cancers}
  extra_read:
    only_for: extra_read
    routes: [standard, extra_read]
    search: {goal: more_cancers}
  ai_check_extra_read:
    only_for: extra_read
    routes: [ai_check_no, ai_check_extra_read]
    search: {goal: most_cancers}

# No defaults: unset, no money or hours are shown, and the size of a year comes from the dates.
# costs: {currency: GBP, read: 6, arbitration: 15, assessment: 450, ai_read: {a: 2.5, b: 1.8}, ai_per_year: 40000}
# minutes: {read: 0.75, arbitration: 3}
# episodes_per_year: 60000

inference:
  bootstrap: 2000
  level: 0.95
  margins:                # the largest loss that counts as non-inferior; set these before you look at results
    sensitivity: 0.02     # pathways: 2 points of the share of cancers found
    false_recalls: 0.1    # a tenth more than today; a stated `specificity`, such as 0.005, replaces it
    tpr: 0.01             # pairing
    fpr: 0.001

recommend:
  worthwhile:             # the least gain, as a share of today's, that justifies a change
    cancers: 0.02
    false_recalls: 0.05
    reads: 0.1
    pairing: 0.01         # in false recalls, for a change of pairs

tuning:
  device_min_episodes: 1000   # a device with fewer cancer-free development episodes uses the pooled threshold
  reader_prior_cancers: 50    # a reader with this many development cancers moves half-way to their own threshold

detection:
  found_share: 0.5        # the share of newly flagged interval and next-round cancers that assessment would find
  cautious_share: 0.3     # a gain in cancers must also hold at this share

interaction:
  p: [0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1]  # the chance that a reader gives way to the AI
  threshold:              # the score above which the AI advises recall; unset, it matches the mean reader's specificity

min_count: 10             # results/share/ reveals no subgroup count below this

# The bundled cohorts are synthetic: they are rebuilt from the numbers that the two papers print.
cohorts:
  sweden:
    reconstruct: sweden
    reader_model: {estimator: paper}
  england:
    reconstruct: england
    reader_model: {estimator: paper}
  norway:
    reconstruct: norway
    reader_model: {estimator: paper}
  victoria:
    reconstruct: victoria
    programme: {kept_reader: random}
    costs: {currency: AUD, read: 9.68, arbitration: 19.36, assessment: 1333}
    pathways:
      # The three operating points of Frazer 2022, under the paper's assumptions, as our search finds them ...
      replacement_mean:
        routes: [ai_reader_no, ai_reader_yes]
        search: {against: mean_reader}
        <<: &paper {arbiter: by_outcome, found_share: 1}
      replacement_system:
        routes: [ai_reader_no, ai_reader_yes]
        <<: *paper
      band_pass_paper:
        routes: [clear, standard, recall]
        <<: *paper
      # ... and at the specificities of the AI that the paper's Tables 5 and 6 imply.
      replacement_mean_published:
        routes: [ai_reader_no, ai_reader_yes]
        thresholds: {specificity: [0.95838]}
        <<: *paper
      replacement_system_published:
        routes: [ai_reader_no, ai_reader_yes]
        thresholds: {specificity: [0.76646]}
        <<: *paper
      band_pass_published:
        routes: [clear, standard, recall]
        thresholds: {specificity: [0.64289, 0.98453]}
        <<: *paper
      # A name alone stands for the pathway of that name above.
      standalone:
      normal_triage:
      triage_to_single:
      replacement:
      ai_check:
      ai_arbiter:
      safety_net:
      band_pass:
      band_pass_single:
      reader_referral:
      five_band:
  image_example:          # a small synthetic set with scores per image from three models, and no human reads
    file: examples/image_outcomes.csv
    synthetic: true
    columns: {episode: episode, outcome: outcome}
    images:
      file: examples/image_scores.csv
      columns:
        episode: episode
        side: side
        view: view
        score: [model_1, model_2, model_3]
        breast_cancer: breast_cancer
    development: {share: 0}
