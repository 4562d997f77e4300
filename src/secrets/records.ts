import { object, text } from '../basics/json.js'
import { checkDepth } from './places.js'

/** The tables and cookies that a body holds as objects, as Gemini's tool results do, each as JSON for the rules to read. */
export function recordsIn(item: unknown, depth = 0): string[] {
  if (typeof item !== 'object' || item === null) return []
  checkDepth(depth)
  const inside = Object.values(item).flatMap((field) => recordsIn(field, depth + 1))
  const { columns, values, data, rows = values ?? data, name, value, domain } = object(item)
  if (Array.isArray(columns)) inside.push(JSON.stringify({ columns, rows }))
  if (text(name) && text(value)) inside.push(JSON.stringify({ name, value, domain }))
  return inside
}
