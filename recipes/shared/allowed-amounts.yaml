allowed_amounts:
  if_present: claims
  joins:
    - on: plans.plan_id = claims.plan_id and plans.plan_name = claims.plan_name
        and plans.plan_id_type = claims.plan_id_type
      unmatched: {plans: kept, claims: required}
  bucket: [plans.plan_id_type, plans.plan_id, plans.plan_name]
  file: "{$last_updated_on}_{plans.issuer_name}_{plans.plan_name}-{plans.plan_id}_allowed-amounts.json.gz"
  document:
    #include entity-keys
    #include plan-keys
    $keep: [out_of_network]  # A plan with nothing to report still gets a valid file.
    out_of_network:
      - billing_code_type: claims.billing_code_type
        billing_code: claims.billing_code
        billing_code_type_version: claims.billing_code_type_version
        name: claims.name
        description: claims.description
        allowed_amounts:
          - tin: {type: claims.tin_type, value: claims.tin_value}
            service_code: claims.service_code
            billing_class: claims.billing_class
            payments:
              - allowed_amount: claims.allowed_amount
                billing_code_modifier: claims.billing_code_modifier
                providers:
                  - billed_charge: claims.billed_charge
                    npi: [claims.npi]
