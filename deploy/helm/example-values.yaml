job: cms-by-plan
in: /data/inputs
out: /data/filing
parameters:
  reporting_entity_name: Example Health
  reporting_entity_type: health insurance issuer
  last_updated_on: "2027-01-01"
volume:
  persistentVolumeClaim: {claimName: fanjoin-data}
