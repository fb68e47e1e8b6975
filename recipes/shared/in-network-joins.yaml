- on: plans.network_id = providers.network_id
  unmatched: {plans: required}
- on: providers.fee_schedule_id = rates.fee_schedule_id
  unmatched: {providers: required}
- on: rates.billing_code = bundles.billing_code and rates.billing_code_type = bundles.billing_code_type
    and rates.negotiation_arrangement = bundles.negotiation_arrangement
  unmatched: {rates: kept, bundles: required}
