- $where: bundles.negotiation_arrangement = ARRANGEMENT
  billing_code_type: bundles.included_billing_code_type
  billing_code_type_version: bundles.included_billing_code_type_version
  billing_code: bundles.included_billing_code
  description: bundles.included_description
