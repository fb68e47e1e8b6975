plan_id_type: {values: [ein, hios]}
plan_id:
  #include ein-cleaning KIND=plan_id_type
plan_name: {}
