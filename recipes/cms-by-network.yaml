# CMS price transparency: one in-network file for each network, and an index that maps plans to
# them. With a claims.csv, each plan's allowed amounts too.
format: 1
name: cms-by-network

#include preamble
  base_url:
    help: the https address of the folder where the files will be published
    remove: '/+$'
    pattern: 'https://[A-Za-z0-9.-]+(:\d+)?(/([\w.~!$&()*+,;=:@-]|%[0-9A-Fa-f]{2})*)*'
    message: must be an https address with no spaces, password or query
  #include claims-parameters

tables:
  #include in-network-tables

  #include claims
    optional: true

joins:
  #include in-network-joins

outputs:
  in_network:
    bucket: [plans.network_id]
    file: "{$last_updated_on}_{$reporting_entity_name}_{plans.network_id}_in-network-rates.json.gz"
    split: in_network
    notice_elements_over: 25000000  # A well-known reader of these files takes no larger one.
    document:
      #include entity-keys
      #include in-network-keys

  #include allowed-amounts

  index:
    joins:  # An earlier output is a table of its files.
      - plans.network_id = in_network.network_id
      - on: plans.plan_id = allowed_amounts.plan_id and plans.plan_name = allowed_amounts.plan_name
          and plans.plan_id_type = allowed_amounts.plan_id_type
        unmatched: {plans: kept}
    bucket: []
    file: "{$last_updated_on}_{$reporting_entity_name}_index.json"
    document:
      #include entity-keys
      reporting_structure:
        - $per: [plans.plan_id_type, plans.plan_id, plans.plan_name]
          reporting_plans:
            -
              #include plan-keys
          in_network_files:
            - description: {$text: "In-network rates of network {in_network.network_id}"}
              $per: [in_network.network_id, in_network.part]
              location: {$text: "{$base_url}/{in_network.file}"}
          allowed_amount_file:
            description: {$text: "Out-of-network allowed amounts of {allowed_amounts.plan_name}"}
            location: {$text: "{$base_url}/{allowed_amounts.file}"}
