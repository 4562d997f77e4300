export const PRICE_FILE = 'pricing.toml'

/** Stands for the model of a call that names none. */
export const UNKNOWN_MODEL = '(unknown)'

/** The made-up model of the test that `init` writes. */
export const STARTER_MODEL = 'starter-model'
