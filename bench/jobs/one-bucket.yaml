# One huge bucket: every plan's prices in a single file.
tables:
  plans: {file: plans.csv}
  providers: {file: providers.csv}
  rates: {file: rates.csv, columns: {negotiated_rate: {type: decimal}}}
joins:
  - plans.network_id = providers.network_id
  - providers.fee_schedule_id = rates.fee_schedule_id
outputs:
  everything:
    bucket: []
    file: everything.json.gz
    document:
      plans:
        - plan: plans.plan_id
          codes:
            - code: rates.billing_code
              description: rates.description
              schedules:
                - $per: [rates.fee_schedule_id]
                  networks: [providers.network_id]
                  prices:
                    - type: rates.negotiated_type
                      expires: rates.expiration_date
                      class: rates.billing_class
                      places: rates.service_code
                      rate: rates.negotiated_rate
