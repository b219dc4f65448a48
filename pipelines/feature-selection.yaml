# Bang et al. 2020: five ways to select features, three clusterers, k from 3 to 20.
name: feature-selection
seed: 1
ingest: {plugin: darshan_counters, paths: [../examples/logs]}
target: writeRateTotal
preprocess:
  - filter: {column: totalBytes, above: 1e9}
  - clamp_negative
  - drop_constant
  - drop_correlated: {threshold: 0.8}
  - scale: minmax
select:
  - {plugin: mutual_info, top: 7}
  - {plugin: f_regression, top: 7}
  - {plugin: decision_tree, top: 7}
  - {plugin: extra_trees, top: 7}
  - {plugin: min_max_mi, top: 7}
cluster:
  - {plugin: kmeans, k: 3..20, starts: 10}
  - {plugin: gmm, k: 3..20}
  - {plugin: ward, k: 3..20}
metrics: [silhouette, davies_bouldin, combined]
rank_by: combined
