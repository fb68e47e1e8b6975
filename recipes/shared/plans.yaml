plans:  # One row for each plan and network. A plan is its id type, id and name.
  file: plans.csv
  #include notation
  never_lose: [plan_id_type, plan_id, plan_name]
  rules:
    #include ein-rules KIND=plan_id_type NUMBER=plan_id
    - when: plan_id_type = ein
      require: plan_sponsor_name is filled
      message: must be filled where plan_id_type is ein
    - per: [plan_id_type, plan_id, plan_name]
      distinct: [issuer_name, plan_sponsor_name, plan_market_type]
      at_most: 1
      message: must be the same in all the rows of a plan
  columns:
    #include plan-key-columns
    issuer_name: {}
    plan_sponsor_name: {optional: true}
    plan_market_type: {values: [group, individual]}
