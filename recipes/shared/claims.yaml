claims:  # One row for each line of an out-of-network claim.
  file: claims.csv
  #include notation
  columns:
    claim_id: {mask: true}
    service_date: {type: date}
    #include plan-key-columns
    #include service-columns
    #include provider-columns
    billing_class: {values: [professional, institutional]}
    billed_charge: {type: decimal, min: 0}
    allowed_amount: {type: decimal, min: 0}
  rules:
    #include ein-rules KIND=plan_id_type NUMBER=plan_id
    #include provider-rules
    #include service-rules
    - require: billing_code_type != CSTM-ALL
      message: is not allowed for a claim
    - require: service_code matches '[1-9]\d|0[1-9]'
      message: must hold only two-digit place-of-service codes
    # No single claim's free text may be published.
    - require: billing_code_modifier matches '[A-Za-z0-9]{1,4}'
      message: must hold only modifiers, such as 26 or TC
    - require: billing_code_type_version matches '[\w. -]{1,16}'
      message: must be a version, such as 2027
    - per: [billing_code_type, billing_code]
      distinct: [name, description]
      at_most: 1
      message: must be the same in all the claims of a billing code
  where:
    - service_date >= $last_updated_on - $window_start
    - service_date < $last_updated_on - $window_start + $window_length
  having:
    - per: [plan_id, plan_name, plan_id_type, billing_code, billing_code_type, npi, tin_value, tin_type]
      distinct: claim_id
      at_least: $min_claims
      message: too few claims for the plan, provider and billing code
