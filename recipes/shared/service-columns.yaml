#include code-columns PREFIX=
billing_code_type_version: {}
name: {}
description: {}
service_code: {type: list, optional: true, clean: {pad: 2, upper: true}}
billing_code_modifier: {type: list, optional: true}
