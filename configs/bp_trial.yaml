# The simulated blood pressure trial: who benefits most from the drug?
response: FALL
treatment: ARM
labels:
  FALL: Fall in systolic pressure (mmHg)
  SBP0: Systolic pressure at baseline (mmHg)
  RENIN: Plasma renin (ng/mL/h)
  AGE: Age (years)
  BMI: Body mass index
  DIABETES: Diabetes
  REGION: Region
  SEX: Sex
