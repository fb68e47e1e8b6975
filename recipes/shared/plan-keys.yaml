plan_name: plans.plan_name
issuer_name: plans.issuer_name
plan_id_type: plans.plan_id_type
plan_id: plans.plan_id
plan_sponsor_name: plans.plan_sponsor_name
plan_market_type: plans.plan_market_type
