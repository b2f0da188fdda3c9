# Rscript speed.R WORK FILE COLUMNS REPEATS
# Prints the median seconds that WORK takes on FILE: float64 columns, the response last.
arguments <- commandArgs(TRUE)
values <- readBin(arguments[2], "double", file.size(arguments[2]) / 8)
data <- as.data.frame(matrix(values, ncol = as.integer(arguments[3])))
names(data)[ncol(data)] <- "y"
classes <- transform(data, y = factor(y > 0.5))
library(rpart)
if (arguments[1] == "ctree") suppressMessages(library(partykit))

work <- switch(arguments[1],
  deep = function() rpart(y ~ ., data, maxdepth = 10, minbucket = 20, minsplit = 40, cp = 0,
                          xval = 0, maxsurrogate = 0, maxcompete = 0),
  tenfold = function() rpart(y ~ ., data, method = "anova", xval = 10),
  ctree = function() ctree(y ~ ., classes),
  resamples = function() for (i in 1:200) {
    rpart(y ~ ., classes[sample(nrow(classes), replace = TRUE), ], xval = 0)
  }
)
seconds <- replicate(as.integer(arguments[4]), {
  start <- Sys.time()
  work()
  as.numeric(Sys.time() - start, units = "secs")
})
cat(median(seconds))
