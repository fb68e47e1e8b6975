reporting_entity_name: $reporting_entity_name
reporting_entity_type: $reporting_entity_type
last_updated_on: $last_updated_on
version: $version
