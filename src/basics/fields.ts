import { isObject } from './json.js'
import { LIMITS } from './limits.js'
import { show, unknownKey } from './nearest.js'

/** A check on one argument. Workers use these in place of zod, which is too slow to load for every test file. */
export interface Rule {
  expected: string
  accepts(value: unknown): boolean
}

const rule = (expected: string, accepts: Rule['accepts']): Rule => ({ expected, accepts })
const finite = (value: unknown): value is number => Number.isFinite(value)
const whole = (value: unknown): value is number => Number.isSafeInteger(value)

export const rules = {
  count: rule('a whole number, 0 or more', (value) => whole(value) && value >= 0),
  amount: rule('a number, 0 or more', (value) => finite(value) && value >= 0),
  positive: rule('a number above 0', (value) => finite(value) && value > 0),
  fraction: rule('a number from 0 to 1', (value) => finite(value) && value >= 0 && value <= 1),
  repeat: rule(
    `a whole number from 1 to ${LIMITS.repeat}`,
    (value) => whole(value) && value >= 1 && value <= LIMITS.repeat,
  ),
  name: rule('a string that is not empty', (value) => typeof value === 'string' && value.trim() !== ''),
  boolean: rule('true or false', (value) => typeof value === 'boolean'),
  string: rule('a string', (value) => typeof value === 'string'),
  httpUrl: rule(
    'a URL that starts with http:// or https://',
    (value) => /^https?:\/\//i.test(String(value)) && URL.canParse(String(value)),
  ),
  callback: rule('a function', (value) => typeof value === 'function'),
  list: rule('a list', Array.isArray),
  object: rule('an object', isObject),
}

/** Throws unless a value that must be given passes its rule. */
export function checkValue(place: string, name: string, value: unknown, { accepts, expected }: Rule): void {
  if (!accepts(value)) throw new TypeError(`${place}: ${name} must be ${expected}, got ${show(value)}`)
}

/** Throws unless every key is known and every value that is given passes its rule. */
export function checkFields(place: string, fields: unknown, shape: Record<string, Rule>): void {
  if (!isObject(fields)) throw new TypeError(`${place}: expected an object, got ${show(fields)}`)
  for (const key in fields) {
    const check = Object.hasOwn(shape, key) ? shape[key] : undefined
    if (!check) throw new TypeError(`${place}: ${unknownKey(key, Object.keys(shape))}`)
    if (fields[key] != null) checkValue(place, key, fields[key], check)
  }
}

export const isThenable = (value: unknown): value is PromiseLike<unknown> =>
  typeof (value as Partial<PromiseLike<unknown>> | undefined)?.then === 'function'
