# my_method with three values of its option. scores.csv has one curve for each.
name: "my_method"
ingest: {plugin: auto}
preprocess:
  - log
  - drop_constant
  - "my_method": {deviations: [1, 3, 100]}
  - scale: standard
sample: 10000
cluster:
  - {plugin: kmeans, k: 2..10}
metrics: [silhouette, davies_bouldin]
