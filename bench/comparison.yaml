# The first paper's comparison, for a table of counters with the target `throughput`.
name: comparison
ingest: {plugin: csv}
target: throughput
preprocess:
  - clamp_negative
  - drop_constant
  - drop_correlated: {threshold: 0.8}
  - scale: minmax
select: [mutual_info, f_regression, decision_tree, extra_trees, min_max_mi]
cluster: [kmeans, gmm, ward]
metrics: [silhouette, davies_bouldin, combined]
rank_by: combined
