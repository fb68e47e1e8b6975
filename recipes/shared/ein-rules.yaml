- when: KIND = ein
  require: NUMBER not matches '\d{3}\D+\d\d\D+\d{4}|(00|0[7-9]|1[7-9]|2[89]|49|69|70|7[89]|89|9[67])\d{7}'
  message: is no EIN that the IRS assigns, and may be a Social Security number; for a provider, CMS wants the NPI instead (tin_type npi)
  mask: true
- when: KIND != ein
  require: NUMBER not matches '\d{3}\D*\d\d\D*\d{4}'
  message: has nine digits but is not labelled ein, so it may be a Social Security number; an NPI has ten
  mask: true
- require: NUMBER not matches '[\d.,]+[Ee]\+?\d+'
  message: 'is in scientific notation: a spreadsheet changed it; export the column again as text'
- when: KIND = ein
  require: NUMBER matches '\d{9}'
  message: is labelled ein, so it must have nine digits
