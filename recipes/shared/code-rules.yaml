- require: PREFIXbilling_code not matches '\d([.,]\d+)?E\+\d+|#[A-Z/0]+[!?]?'
  message: 'is no billing code: a spreadsheet changed it; export the column again as text'
