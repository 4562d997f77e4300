export const PRICE_FILE = 'pricing.toml'

/** Stands for the model of a call that names none. */
export const UNKNOWN_MODEL = '(unknown)'
