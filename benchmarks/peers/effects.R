# Rscript effects.R mob|watch|grf|ctree|shallow_ctree FILE...
# As study.R, for a treatment's effect: the rows with most benefit, or none unless the peer's test
# passes at 0.05. A file has x0, x1, ..., trt, and y or else time and event. ctree takes no trt, and
# gives the rows with the highest hazard.
suppressMessages({library(partykit); library(survival); library(rpart)})
arguments <- commandArgs(TRUE)
set.seed(1)

as_study <- function(data) {
  names <- grep("^[xX][0-9]+$", names(data), value = TRUE)
  timed <- "event" %in% names(data)
  list(
    data = data, names = names, timed = timed, least = max(20, nrow(data) / 10),
    x = model.matrix(~., data[names])[, -1], y = if (timed) Surv(data$time, data$event) else data$y,
    family = if (timed) "cox" else if (all(data$y %in% 0:1)) "binomial" else "gaussian"
  )
}
lasso <- function(study, rows, type) {
  fit <- glmnet::cv.glmnet(study$x[rows, ], study$y[rows], family = study$family, nfolds = 5)
  drop(predict(fit, study$x, s = "lambda.min", type = type))
}
# Where the lasso keeps nothing, faint noise stands in, so that the formulas stay the same.
prognosis <- function(study) lasso(study, TRUE, "link") + rnorm(nrow(study$x), 0, 1e-3)
best_leaf <- function(leaf, merit) {
  means <- tapply(merit, leaf, mean)
  if (length(means) > 1) which(leaf == as.integer(names(which.max(means)))) else 0
}

# A model-based tree on the arm and a prognostic score, which tests the arm's coefficient alone.
by_mob <- function(study) {
  data <- cbind(study$data, arm = study$data$trt - mean(study$data$trt), score = prognosis(study))
  left <- if (study$timed) "Surv(time, event)" else "y"
  formula <- as.formula(paste(left, "~ arm + score |", paste(study$names, collapse = "+")))
  limits <- list(parm = 2, minsize = study$least, maxdepth = 3)
  weibull <- function(y, x, start = NULL, weights = NULL, offset = NULL, ..., estfun = FALSE, object = FALSE) {
    fit <- survreg(y ~ x - 1)
    list(coefficients = c(coef(fit), log(fit$scale)), objfun = -fit$loglik[2],
         estfun = if (estfun) sandwich::estfun(fit), object = fit)
  }
  tree <- switch(study$family,
    gaussian = do.call(lmtree, c(list(formula, data), limits)),
    binomial = do.call(glmtree, c(list(formula, data, family = binomial), limits)),
    cox = mob(formula, data, fit = weibull, control = do.call(mob_control, limits)))
  leaf <- predict(tree, type = "node")
  if (width(tree) > 1) best_leaf(leaf, coef(tree)[as.character(leaf), 2])
}

# WATCH (Sechidis et al. 2024): a global permutation test of each row's own estimate of the effect.
by_watch <- function(study) {
  data <- study$data
  share <- mean(data$trt)
  if (study$timed) {
    fit <- coxph(study$y ~ I(data$trt - share) + prognosis(study))
    own <- -residuals(fit, "score")[, 1]
  } else {
    fold <- sample(seq_len(nrow(data)) %% 5)
    means <- sapply(0:1, function(arm) {
      out <- numeric(nrow(data))
      for (each in 0:4) {
        rows <- fold != each & data$trt == arm
        forest <- ranger::ranger(x = study$x[rows, ], y = data$y[rows], num.trees = 200, num.threads = 1)
        both <- lasso(study, rows, "response") + predict(forest, study$x, num.threads = 1)$predictions
        out[fold == each] <- both[fold == each] / 2
      }
      out
    })
    residual <- data$y - ifelse(data$trt == 1, means[, 2], means[, 1])
    own <- means[, 2] - means[, 1] + residual * (data$trt - share) / (share * (1 - share))
  }
  frame <- cbind(data[study$names], own)
  if (coin::pvalue(coin::independence_test(own ~ ., frame)) < 0.05)
    best_leaf(predict(ctree(own ~ ., frame, minbucket = study$least, maxdepth = 2), type = "node"), own)
}

# A causal forest's calibration test. It names no subset, so a small tree is fitted to its estimates.
by_grf <- function(study) {
  arm <- study$data$trt
  forest <- grf::causal_forest(study$x, study$y, arm, W.hat = mean(arm), num.trees = 1000, num.threads = 1)
  frame <- cbind(study$data[study$names], effect = forest$predictions[, 1])
  if (grf::test_calibration(forest)[2, 4] < 0.05)
    best_leaf(rpart(effect ~ ., frame, maxdepth = 2, minbucket = study$least, cp = 0.05, xval = 0)$where, frame$effect)
}

by_ctree <- function(study, ...) {
  tree <- ctree(Surv(time, event) ~ ., study$data, ...)
  if (width(tree) > 1) best_leaf(predict(tree, type = "node"), residuals(coxph(study$y ~ 1)))
}
by_shallow_ctree <- function(study) by_ctree(study, minbucket = study$least, maxdepth = 2)

peer <- get(paste0("by_", arguments[1]))
for (file in arguments[-1]) {
  study <- as_study(read.csv(file, stringsAsFactors = TRUE))
  seconds <- system.time(rows <- suppressWarnings(peer(study)))[["elapsed"]]
  cat(paste(rows - 1, collapse = " "), "\t", seconds, "\n", sep = "")
}
