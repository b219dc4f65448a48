# my_method beside the built-in clusterers, on Darshan logs or a CSV table.
name: "my_method"
ingest: {plugin: auto}
preprocess: [log, drop_constant, scale: standard]
sample: 10000
cluster:
  - {plugin: "my_method", k: 2..10}
  - {plugin: kmeans, k: 2..10}
  - {plugin: ward, k: 2..10}
metrics: [silhouette, davies_bouldin]
rank_by: silhouette
