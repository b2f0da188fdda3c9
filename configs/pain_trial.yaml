# For sample_data/pain_trial.xpt, a simulated trial. Other labels come from the file.
title: Who responds in the simulated pain trial?
response: RSP30
highresp: [1]
predictors: [pain0, CSITE, RXGP, Wk1chng, Muscle, AGE, SEX]
factors: [CSITE]
recode:
  RXGP: {0: Placebo, 1: Low, 2: High}
  Muscle:
    Normal: Norm
    Mild Weakness: Mild
    Moderate Weakness: Mod
    Severe Weakness or Paralysis: Severe
ordered:
  RXGP: [Placebo, Low, High]
  Muscle: [Norm, Mild, Mod, Severe]
labels:
  pain0: Pain at baseline
