import { Option } from 'commander'
import { InputError } from '../basics/error.js'
import type { Rule } from '../basics/fields.js'
import { show } from '../basics/nearest.js'
import { typedValue } from '../vitest/main/options.js'

export const DOLLAR_SIGN = /^\$/

/** A flag whose value is a number that must pass a rule. `unit` matches a sign that may be typed with it. */
export function numberOption(flags: string, description: string, { accepts, expected }: Rule, unit = /^/): Option {
  const option = new Option(flags, description)
  return option.argParser((text) => {
    const value = typedValue('number', text.replace(unit, ''))
    if (accepts(value)) return value
    throw new InputError(`${option.long} must be ${expected}, got ${show(text)}`)
  })
}
