# The built-in clusterers, compared on the table that my_method reads. To see what they find in the
# same files through a built-in reader, add --set ingest=auto -o built-in-results.
name: "my_method"
ingest: {plugin: "my_method"}
preprocess: [log, drop_constant, scale: standard]
sample: 10000
cluster:
  - {plugin: kmeans, k: 2..10}
  - {plugin: ward, k: 2..10}
metrics: [silhouette, davies_bouldin]
rank_by: silhouette
