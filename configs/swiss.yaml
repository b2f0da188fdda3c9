# For sample_data/swiss.csv. With only 47 provinces, nodes must be allowed to be small.
title: Fertility in French-speaking Switzerland, 1888
response: Fertility
predictors: [Agriculture, Examination, Education, Catholic]
min_size: 5
min_split: 10
labels:
  Fertility: Standardised fertility
  Agriculture: Men working in agriculture (%)
  Examination: Draftees with the top exam mark (%)
  Education: Draftees schooled past primary (%)
  Catholic: Catholics (%)
  Infant.Mortality: Infants who die within a year (%)
