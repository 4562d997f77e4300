import type { Rates } from '../domain/schema.js'

type TomlTable = { [key: string]: unknown }

/** Stands where the user has to fill in a number. */
const BLANK = Symbol('blank')

function tomlOf(value: unknown): string {
  if (value === BLANK) return '?'
  if (typeof value !== 'object' || value === null) return JSON.stringify(value)
  const fields = Object.entries(value)
    .filter(([, inner]) => inner !== undefined)
    .map(([key, inner]) => `${/^[\w-]+$/.test(key) ? key : JSON.stringify(key)} = ${tomlOf(inner)}`)
  return `{ ${fields.join(', ')} }`
}

/** An entry as one line of a price file, with a `?` for each key that it lacks. */
export function entryLine(model: string, rates: Partial<Rates>, lacks: readonly string[][] = []): string {
  const table = lacks.reduce<TomlTable>(withBlank, rates)
  return `${JSON.stringify(model)} = ${tomlOf(table)}`
}

function withBlank(table: TomlTable, [key = '', ...below]: readonly string[]): TomlTable {
  const inner = Object.hasOwn(table, key) ? (table[key] as TomlTable) : {}
  return { ...table, [key]: below.length > 0 ? withBlank(inner, below) : BLANK }
}
