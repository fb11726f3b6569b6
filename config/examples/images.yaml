# A synthetic set with scores per image from three models and no human reads, written by generate.py.
cohorts:
  image_example:
    file: image_outcomes.csv
    synthetic: true
    columns: {episode: episode, outcome: outcome}
    images:
      file: image_scores.csv
      columns:
        episode: episode
        side: side
        view: view
        score: [model_1, model_2, model_3]
        breast_cancer: breast_cancer
    development: {share: 0}
