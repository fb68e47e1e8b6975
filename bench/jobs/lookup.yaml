# 20,000 keys make 200 calls.
parameters: {service: {}, connections: {}, per_second: {}}
tables:
  keys:
    file: keys.csv
    lookups: [{url: $service, key: key, adds: [name], connections: $connections, per_second: $per_second}]
outputs:
  names: {bucket: [], file: names.json, document: [keys.name]}
