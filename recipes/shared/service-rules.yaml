#include code-rules PREFIX=
- when: billing_class = professional
  require: service_code is filled
  message: must be filled where billing_class is professional
