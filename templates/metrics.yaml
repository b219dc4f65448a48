# my_method beside built-in metrics, on Darshan logs or a CSV table. It picks the best run.
name: "my_method"
ingest: {plugin: auto}
preprocess: [log, drop_constant, scale: standard]
sample: 10000
cluster:
  - {plugin: kmeans, k: 2..10}
  - {plugin: ward, k: 2..10}
metrics: ["my_method", silhouette, davies_bouldin]
rank_by: "my_method"
