# CMS price transparency: one self-contained in-network file for each plan.
format: 1
name: cms-by-plan

#include preamble

tables:
  #include in-network-tables

joins:
  #include in-network-joins

outputs:
  in_network:
    bucket: [plans.plan_id_type, plans.plan_id, plans.plan_name]
    file: "{$last_updated_on}_{plans.issuer_name}_{plans.plan_name}-{plans.plan_id}_in-network-rates.json.gz"
    split: in_network
    notice_elements_over: 25000000  # A well-known reader of these files takes no larger one.
    document:
      #include entity-keys
      #include plan-keys
      #include in-network-keys
