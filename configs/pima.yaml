# For sample_data/pima.csv.
title: Diabetes in Pima women
response: RESPONSE
unit: woman
recode:
  RESPONSE: {0: No, 1: Yes}
highresp: [Yes]
labels:
  PRG: Number of pregnancies
  PLASMA: Plasma glucose (mg/dL)
  BP: Diastolic blood pressure (mm Hg)
  THICK: Triceps skin fold (mm)
  INSULIN: Serum insulin (µU/mL)
  BODY: Body mass index (kg/m²)
  PEDIGREE: Diabetes pedigree function
  AGE: Age (years)
  RESPONSE: Diabetes
# A zero in these columns means "not measured". The published trees keep it as a number.
# missing: {PLASMA: [0], BP: [0], THICK: [0], INSULIN: [0], BODY: [0]}
