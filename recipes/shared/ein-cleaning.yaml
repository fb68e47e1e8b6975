clean:
  - {replace: '^(\d+)\.0+$|^(\d\d)[- ](\d{7})$', with: '\1\2\3'}
  - {when: KIND = ein, pad: 9}
