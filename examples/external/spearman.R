# A selector for iolens: the strength of each feature's rank correlation with the target.
jobs <- read.csv(file("stdin"))
last <- ncol(jobs)
cat(abs(cor(jobs[-last], jobs[last], method = "spearman")), sep = "\n")
