# The German Breast Cancer Study Group's trial: who relapses or dies soonest?
response: rfstime
event: status
horizon: 1825
unit: patient
recode:
  hormon: {0: No tamoxifen, 1: Tamoxifen}
  meno: {0: Premenopausal, 1: Postmenopausal}
labels:
  rfstime: Days to recurrence or death
  age: Age (years)
  meno: Menopause
  size: Tumour size (mm)
  grade: Tumour grade
  nodes: Positive lymph nodes
  pgr: Progesterone receptors (fmol)
  er: Oestrogen receptors (fmol)
  hormon: Hormone therapy
