forbid:
  - pattern: '(?:^|\D)\d{3}-\d\d-\d{4}(?:\D|$)|(?i:ssn|social security)\D{0,12}\d{3}\W?\d\d\W?\d{4}'
    message: may be a Social Security number, which must not be published; for a provider, CMS wants the NPI instead (tin_type npi)

parameters:  # Give each with --set NAME=VALUE, or write a `default` for it here.
  reporting_entity_name: {help: the legal name of whoever publishes the files}
  reporting_entity_type: {help: 'such as "health insurance issuer" or "third-party administrator"'}
  last_updated_on: {type: date, help: 'the date of the files, as YYYY-MM-DD'}
  version: {default: 2.2.0}  # CMS's validator needs a tag of CMS's guide.
  # These three are for exports that leave them in doubt.
  encoding: {optional: true}
  date_order: {optional: true, values: [month-first, day-first]}
  decimal_mark: {optional: true, values: [".", ","]}
