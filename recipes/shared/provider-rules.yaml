#include ein-rules KIND=tin_type NUMBER=tin_value
- when: tin_type = npi
  require: tin_value matches '[1-9]\d{9}'
  message: is labelled npi, so it must have ten digits
- when: npi != 0
  require: npi >= 1000000000 and npi <= 9999999999
  message: must have ten digits, or be 0 for unknown
- require: npi passes luhn after 80840
  when: npi != 0
  message: fails the NPI's check digit
  severity: notice
