# Rscript study.R rpart|ctree FILE...
# For each CSV, one line: the rows (from 0) of its two best subsets, as "1 5 9;2 3".
# Any node may be a subset. Nodes are ranked as arf ranks subsets, and the second shares no row
# with the first.
suppressMessages({library(rpart); library(partykit)})
arguments <- commandArgs(TRUE)
set.seed(1)

pruned_rpart <- function(data) {
  fit <- rpart(y ~ ., data, method = "anova", cp = 0.002, xval = 10, maxsurrogate = 5 * anyNA(data))
  table <- fit$cptable
  best <- which.min(table[, "xerror"])
  chosen <- which(table[, "xerror"] <= table[best, "xerror"] + table[best, "xstd"])[1]
  as.party(prune(fit, table[chosen, "CP"] * 1.0001))
}

for (file in arguments[-1]) {
  data <- read.csv(file, stringsAsFactors = TRUE)
  tree <- if (arguments[1] == "rpart") pruned_rpart(data) else ctree(y ~ ., data)
  leaf <- predict(tree, type = "node")
  nodes <- lapply(nodeids(tree)[-1], function(id) which(leaf %in% nodeids(tree, id, TRUE)))
  distance <- vapply(nodes, function(rows) sum(data$y[rows] - mean(data$y)) / sqrt(length(rows)), 0)
  nodes <- nodes[order(-distance)][seq_len(sum(distance > 0))]
  apart <- Filter(function(rows) !any(rows %in% nodes[[1]]), nodes)
  top <- c(head(nodes, 1), head(apart, 1))
  cat(paste(vapply(top, function(rows) paste(rows - 1, collapse = " "), ""), collapse = ";"), "\n")
}
