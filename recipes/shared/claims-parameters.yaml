# For patients' privacy, a plan's data for one provider and billing code is left out unless it has
# min_claims distinct claims in the window, which begins window_start before last_updated_on.
min_claims: {type: integer, default: 20, pattern: '[1-9]\d*', message: must be at least 1}
window_start: {default: 180 days}
window_length: {default: 90 days}
