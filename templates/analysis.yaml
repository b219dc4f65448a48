# my_method after built-in analyses, on Darshan logs. See my_method.csv, advice.csv and report.html.
name: "my_method"
ingest: {plugin: auto, behaviour: true}
preprocess: [behaviour]
sample: 10000
cluster:
  - {plugin: kmeans, k: 2..10}
metrics: [silhouette]
analysis: [class_names, workload, advice, {plugin: "my_method", min_share: 0.2}]
