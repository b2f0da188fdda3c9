# For sample_data/boston.csv. For the published trees, add --min-size 23.
title: House values in Boston
response: MEDV
unit: tract
labels:
  CRIM: Crime rate per head
  ZN: Land zoned for large lots (%)
  INDUS: Land in non-retail business (%)
  CHAS: Borders the Charles River
  NOX: Nitrogen oxides (parts per 10 million)
  RM: Rooms per dwelling
  AGE: Homes built before 1940 (%)
  DIS: Distance to employment centres
  RAD: Access to radial highways
  TAX: Property tax per $10,000
  PTRATIO: Pupils per teacher
  B: Index of racial composition
  LSTAT: Lower-status population (%)
  MEDV: Median home value ($1,000s)
