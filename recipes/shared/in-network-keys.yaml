# Public readers stream these files, so the groups come before the rates that refer to them.
provider_references:
  - provider_group_id: providers.group_id
    network_name: [providers.network_name]
    provider_groups:
      - npi: [providers.npi]
        tin: {type: providers.tin_type, value: providers.tin_value, business_name: providers.business_name}
in_network:
  - $per: [rates.billing_code_type, rates.billing_code]
    negotiation_arrangement: rates.negotiation_arrangement
    billing_code_type: rates.billing_code_type
    billing_code_type_version: rates.billing_code_type_version
    billing_code: rates.billing_code
    severity_of_illness: rates.severity_of_illness
    name: rates.name
    description: rates.description
    bundled_codes:
      #include included-codes ARRANGEMENT=bundle
    covered_services:
      #include included-codes ARRANGEMENT=capitation
    negotiated_rates:
      - $per: [rates.fee_schedule_id]
        provider_references: [providers.group_id]
        negotiated_prices:
          - negotiated_type: rates.negotiated_type
            expiration_date: rates.expiration_date
            billing_class: rates.billing_class
            setting: rates.setting
            service_code: rates.service_code
            billing_code_modifier: rates.billing_code_modifier
            additional_information: rates.additional_information
            negotiated_rate: rates.negotiated_rate  # Last, so that all before it compresses as one repeat.
