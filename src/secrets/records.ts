import { isObject, object, text } from '../basics/json.js'
import { checkDepth } from './places.js'
import { FIFTH_EDITION, SIXTH_EDITION } from './rules/editions.js'

/** `edition` is the first that read such a record. */
type Found = [json: string, edition: number]

/** The tables, cookies and form fields that a body holds as objects, as Gemini's do, each as JSON for the rules to read. */
export function recordsIn(item: unknown, depth = 0): Found[] {
  if (typeof item !== 'object' || item === null) return []
  checkDepth(depth)
  const inside = Object.values(item).flatMap((field) => recordsIn(field, depth + 1))
  const add = (record: object, edition: number) => inside.push([JSON.stringify(record), edition])
  const { columns, values, data, rows = values ?? data, name, value, domain } = object(item)
  if (Array.isArray(columns)) add({ columns, rows }, FIFTH_EDITION)
  if (text(name) && text(value)) add({ name, value, domain }, FIFTH_EDITION)
  const { cookies, element, selector, type, text: typed = value } = object(item)
  if (isObject(cookies)) add({ cookies }, SIXTH_EDITION)
  if (text(typed) && text(element ?? selector ?? name))
    add({ element, selector, name, type, text: typed }, SIXTH_EDITION)
  return inside
}
