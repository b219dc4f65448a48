# Scripts beside built-in methods. It needs scikit-learn and R.
name: external
ingest: {plugin: darshan_counters, paths: [../logs]}
target: writeRateTotal
preprocess: [log: {target: true}, drop_constant, drop_correlated, scale: minmax]
select:
  - {plugin: external, as: spearman, command: [Rscript, spearman.R], top: 5}
cluster:
  - {plugin: external, as: birch, command: [python3, birch.py], k: [4, 8]}
  - {plugin: kmeans, k: [4, 8]}
metrics:
  - silhouette
  - {plugin: external, as: manhattan, command: [python3, manhattan.py], better: higher}
