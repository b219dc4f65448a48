# The example plugins beside built-in ones. Add --plugin-dir with the directory that they were built in.
name: example-plugins
ingest: {plugin: darshan_counters, paths: [../logs]}
target: writeRateTotal
preprocess: [log: {target: true}, drop_constant, drop_correlated, scale: minmax]
select:
  - {plugin: mrmr, top: 5}
  - {plugin: f_regression, top: 5}
cluster:
  - {plugin: dbscan, eps: 0.1..0.3 step 0.1}
  - {plugin: kmeans, k: 3..10}
metrics: [silhouette, dunn]
