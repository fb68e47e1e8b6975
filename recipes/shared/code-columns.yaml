PREFIXbilling_code_type:
  values: [CPT, HCPCS, ICD, MS-DRG, R-DRG, S-DRG, APS-DRG, AP-DRG, APR-DRG, APC, NDC, HIPPS, LOCAL, EAPG, CDT, RC, CSTM-ALL]
PREFIXbilling_code:
  clean:  # Spreadsheets drop leading zeros.
    - {when: 'PREFIXbilling_code_type in (RC, MS-DRG, CPT)', replace: '^(\d+)\.0$', with: '\1'}
    - {when: PREFIXbilling_code_type = RC, pad: 4}
    - {when: PREFIXbilling_code_type = MS-DRG, pad: 3}
    - {when: PREFIXbilling_code_type = CPT, pad: 5}
