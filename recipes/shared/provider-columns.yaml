tin_type: {values: [ein, npi]}
tin_value:
  #include ein-cleaning KIND=tin_type
npi: {type: integer}  # 0 is CMS's mark for "unknown".
