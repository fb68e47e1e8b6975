#include plans
    network_id: {}

providers:  # One row for each network, fee schedule, TIN and NPI.
  file: providers.csv
  #include notation
  columns:
    network_id: {}
    network_name: {}
    fee_schedule_id: {}
    #include provider-columns
    business_name: {optional: true}
    group_id: {rank: [network_id, fee_schedule_id]}
  rules:
    #include provider-rules
    - when: tin_type = ein
      require: business_name is filled
      message: must be filled where tin_type is ein
  having:
    - when: npi = 0
      per: [network_id, fee_schedule_id, tin_type, tin_value]
      distinct: npi
      at_most: 1
      message: NPI 0 beside real NPIs of the same TIN

rates:  # One row for each price.
  file: rates.csv
  #include notation
  columns:
    fee_schedule_id: {}
    negotiation_arrangement: {values: [ffs, bundle, capitation]}
    #include service-columns
    severity_of_illness: {optional: true}
    negotiated_type: {values: [negotiated, derived, fee schedule, percentage, per diem]}
    negotiated_rate: {type: decimal}
    expiration_date: {type: date}
    billing_class: {values: [professional, institutional, both]}
    setting: {values: [inpatient, outpatient, both]}
    additional_information: {optional: true}
  rules:
    #include service-rules
    - require: negotiated_rate > 0
      message: must be above 0
    - require: service_code matches '0[1-9]|1\d|2[0-7]|3[1-4]|4[129]|5[0-8]|6[0-256]|7[12]|81|99|CSTM-00'
      message: must hold only CMS's place-of-service codes, or CSTM-00
    - when: service_code contains CSTM-00
      require: service_code = CSTM-00
      message: CSTM-00 means every place of service, so it must stand alone
    - require: expiration_date >= $last_updated_on
      message: has expired
      severity: notice
    - per: [fee_schedule_id, billing_code, billing_code_modifier, billing_code_type, billing_code_type_version,
            negotiation_arrangement, severity_of_illness, negotiated_type, expiration_date, billing_class,
            setting, service_code, additional_information]
      distinct: negotiated_rate
      at_most: 1
      message: is one of several rates that nothing tells apart
      severity: notice

bundles:  # One row for each code inside a bundle or a capitation.
  file: bundles.csv
  optional: true
  #include notation
  columns:
    negotiation_arrangement: {values: [bundle, capitation]}
    #include code-columns PREFIX=
    #include code-columns PREFIX=included_
    included_billing_code_type_version: {}
    included_description: {}
  rules:
    #include code-rules PREFIX=included_
