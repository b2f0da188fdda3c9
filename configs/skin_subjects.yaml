title: Skin reactions in a simulated trial
join:
  - file: ../sample_data/skin_events.csv
    where: DAY >= 1
    summarise:
      SKIN: bool_or(SYSTEM = 'Skin')
      EVENTS: count(*)
derive:
  BMI: round(WEIGHT / (HEIGHT / 100) ^ 2, 1)
where: SAFFL = 'Y'
response: SKIN
labels: {SKIN: Any skin reaction, ARM: Arm, BMI: Body mass index}
