import * as z from 'zod/mini'
import { ourCommand } from '../basics/command.js'
import { InputError } from '../basics/error.js'
import { rules } from '../basics/fields.js'
import { closedObject, fromRule, keyPath, validate } from '../basics/validate.js'
import { tokenRateFields } from '../domain/schema/rates.js'
import type { Rates, TierRates } from '../domain/schema.js'
import { recogniseList } from './lists/recognise.js'
import { parseBook, parseToml, rejectRepeatedKeys } from './syntax.js'
import { MILLION, PER_TOKENS, rescale, suspectUnit } from './units.js'

const rate = fromRule<number>({ ...rules.amount, expected: 'a number without quotes, 0 or more' })
type TomlTable = Record<string, unknown>
const isTable = (value: unknown): value is TomlTable => rules.object.accepts(value)
const tableSchema = fromRule<TomlTable>({ ...rules.object, expected: 'a table' })
const factor = fromRule<number>({ ...rules.amount, expected: 'a factor without quotes, such as 0.5 or 1.1' })
const tierFields = {
  ...tokenRateFields(rate),
  long_context: z.optional(closedObject({ threshold: fromRule<number>(rules.count), ...tokenRateFields(rate) })),
}
const entryFields = {
  ...tierFields,
  web_search: z.optional(rate),
  tiers: z.optional(tableSchema),
  regional: z.optional(factor),
  vendor: z.optional(fromRule<string>(rules.name)),
}
const tierSchema = closedObject(tierFields)
const entrySchema = closedObject(entryFields)
const tomlSchema = closedObject({ per_tokens: z.optional(z.unknown()), models: z.optional(tableSchema) })
const perTokensSchema = z.optional(
  fromRule<number>({
    expected: '1, 1000 or 1000000, without quotes',
    accepts: (value) => PER_TOKENS.includes(value as number),
  }),
)

/** A price file as it is written. Without `perTokens`, it does not say how many tokens its rates are for. */
export interface PriceFile {
  perTokens: number | undefined
  rates: Record<string, Rates>
}

export const isJsonBook = (text: string, path: string): boolean =>
  /\.json$/i.test(path) || text.trimStart().startsWith('{')

/** Turns the text of a TOML price file or a JSON price book into dollars per million tokens, by model. */
export function parsePrices(text: string, path: string, file = parsePriceFile(text, path)): Record<string, Rates> {
  const { perTokens, rates } = file
  if (perTokens !== undefined) {
    return Object.fromEntries(Object.entries(rates).map(([name, entry]) => [name, rescale(entry, perTokens, MILLION)]))
  }
  const suspicion = suspectUnit(rates, text)
  if (suspicion === undefined) return rates
  const setting = isJsonBook(text, path) ? '"per_tokens": 1000' : 'per_tokens = 1000'
  throw new InputError(
    `${path}: ${suspicion}, which looks like a price per thousand tokens or per token, not per million. ` +
      `Give every rate per million, or state the unit of all at the top of the file: ${setting}, or 1, or 1000000`,
  )
}

export function parsePriceFile(text: string, path: string): PriceFile {
  const json = isJsonBook(text, path)
  const at = json ? [] : ['models']
  const file: z.infer<typeof tomlSchema> = json ? { models: readJsonBook(text, path) } : readToml(text, path)
  let perTokens = validate(perTokensSchema, file.per_tokens, path, ['per_tokens'])
  const entries: [string, Rates][] = []
  for (const [name, entry] of distinctEntries(file.models ?? {}, path, at)) {
    // `per_tokens` is among the models in a JSON book, and in TOML if it was written below `[models]`.
    if (name.toLowerCase() === 'per_tokens') {
      if (perTokens !== undefined) throw new InputError(`${path}: per_tokens is given twice; keep one`)
      perTokens = validate(perTokensSchema, entry, path, ['per_tokens'])
      continue
    }
    if (!json) rejectUnquotedDot(name, entry, path)
    entries.push([name, readEntry(entry, path, [...at, name])])
  }
  return { perTokens, rates: Object.fromEntries(entries) }
}

function readEntry(entry: unknown, path: string, at: string[]): Rates {
  const { tiers, vendor, ...plain } = validate(entrySchema, lowerKeys(entry, path, at, 4), path, at)
  const rates: Rates = plain
  if (tiers) {
    const checked = Object.entries(tiers).map(([name, tier]) => {
      const schema: z.ZodMiniType<number | TierRates> = isTable(tier) ? tierSchema : factor
      return [name, validate(schema, tier, path, [...at, 'tiers', name])]
    })
    rates.tiers = Object.fromEntries(checked)
  }
  if (vendor !== undefined) rates.vendor = vendor.trim().toLowerCase()
  return rates
}

function readToml(text: string, path: string): z.infer<typeof tomlSchema> {
  return validate(tomlSchema, lowerKeys(parseToml(text, path), path, [], 1), path)
}

function readJsonBook(text: string, path: string): TomlTable {
  const value = parseBook(text, path)
  const list = recogniseList(value)
  if (list) {
    const command = ourCommand(['prices', 'import', path])
    throw new InputError(
      `${path}: this is a price list from ${list.source}, not a price file. Copy your models' rates from it with: ${command}`,
    )
  }
  const book = validate(tableSchema, value, path)
  rejectRepeatedKeys(text, path)
  return book
}

/** TOML reads `gpt-4.1 = {…}` as a table `1` inside a model `gpt-4`. */
function rejectUnquotedDot(name: string, entry: unknown, path: string): void {
  if (!isTable(entry)) return
  const nested = Object.keys(entry).find((key) => isTable(entry[key]) && !/^\s*(?:long|tier)/i.test(key))
  if (!nested || Object.hasOwn(entryFields, nested)) return
  let full = `${name}.${nested}`
  for (let inner = entry[nested]; isTable(inner) && isTable(Object.values(inner)[0]); inner = Object.values(inner)[0]) {
    full += `.${Object.keys(inner)[0]}`
  }
  throw new InputError(`${path}: models.${full}: a model name with a dot needs quotes; write "${full}"`)
}

/** Trimmed entries. Two keys that differ only by case or spaces are ambiguous. */
function distinctEntries(table: TomlTable, path: string, at: string[]): [string, unknown][] {
  const seen = new Map<string, string>()
  return Object.entries(table).map(([key, value]) => {
    const folded = key.trim().toLowerCase()
    const twin = seen.get(folded)
    if (twin !== undefined) {
      const both = `${keyPath([...at, twin])} and ${keyPath([...at, key])}`
      throw new InputError(`${path}: ${both} differ only by letter case or spaces; keep one`)
    }
    seen.set(folded, key)
    return [key.trim(), value]
  })
}

function lowerKeys(value: unknown, path: string, at: string[], depth: number): unknown {
  if (depth === 0 || !isTable(value)) return value
  return Object.fromEntries(
    distinctEntries(value, path, at).map(([key, inner]) => [
      key.toLowerCase(),
      lowerKeys(inner, path, [...at, key], depth - 1),
    ]),
  )
}
