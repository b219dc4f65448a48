# my_method beside built-in selectors and a random choice.
name: "my_method"
ingest: {plugin: auto}
target: writeRateTotal # Of Darshan logs. For a table, add --set target=COLUMN.
preprocess: [log: {target: true}, drop_constant, drop_correlated, scale: standard]
sample: 10000
select:
  - {plugin: "my_method", top: 5}
  - {plugin: mutual_info, top: 5}
  - {plugin: f_regression, top: 5}
  - {plugin: random, top: 5}
cluster:
  - {plugin: kmeans, k: 2..10}
metrics: [silhouette, davies_bouldin]
# Scores on different features cannot be compared, so every run is also scored on all of them.
compare: {common_space: true, shuffles: 0, resamples: 0}
rank_by: silhouette_common
