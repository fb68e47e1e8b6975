encoding: $encoding
date_order: $date_order
decimal_mark: $decimal_mark
