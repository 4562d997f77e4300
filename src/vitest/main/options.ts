import { isAbsolute, resolve } from 'node:path'
import { distance } from 'fastest-levenshtein'
import * as z from 'zod/mini'
import { InputError } from '../../basics/error.js'
import { object } from '../../basics/json.js'
import { closedObject, fromRule, validate } from '../../basics/validate.js'
import type { Options } from '../../domain/options.js'
import { expandPath } from '../../pricing/load.js'
import { OPTION_NAMES, OPTIONS, type OptionDefinition, type OptionName } from './option-table.js'

const VARIABLE_PREFIX = 'QUICKSTARTED_'
const TYPO_DISTANCE = 4
const SWITCH_WORDS: Record<string, boolean> = { 1: true, true: true, 0: false, false: false }

export function optionIn(options: Options, name: OptionName): unknown {
  return name.split('.').reduce((holder: unknown, key) => object(holder)[key], options)
}

function setOption(options: Options, name: OptionName, value: unknown): void {
  const [key = '', innerKey] = name.split('.')
  const holder = options as Record<string, unknown>
  holder[key] = innerKey === undefined ? value : { ...object(holder[key]), [innerKey]: value }
}

function optionsSchema(): z.ZodMiniType<Options> {
  const shape: Record<string, z.ZodMiniType> = {}
  const groups: Record<string, typeof shape> = {}
  for (const name of OPTION_NAMES) {
    const { rule, type, table } = OPTIONS[name]
    const field = z.optional(table?.schema ?? (type === 'list' ? z.array(fromRule(rule)) : fromRule(rule)))
    const [key = '', innerKey] = name.split('.')
    if (innerKey === undefined) shape[key] = field
    else groups[key] = { ...groups[key], [innerKey]: field }
  }
  for (const [key, fields] of Object.entries(groups)) shape[key] = z.optional(closedObject(fields))
  return closedObject(shape)
}

const schema = optionsSchema()

/** Validates options, and makes their paths absolute. */
export function parseOptions(value: unknown, source: string, base: string): Options {
  const options = validate(schema, value, source)
  for (const name of OPTION_NAMES) {
    const path = optionIn(options, name)
    if (OPTIONS[name].type !== 'path' || typeof path !== 'string') continue
    setOption(options, name, path.startsWith('~') || isAbsolute(path) ? expandPath(path) : resolve(base, path))
  }
  return options
}

/** Later layers win, key by key. */
export function mergeOptions(...layers: Options[]): Options {
  const merged: Options = {}
  for (const layer of layers) {
    for (const name of OPTION_NAMES) {
      const value = optionIn(layer, name)
      if (value === undefined) continue
      setOption(merged, name, OPTIONS[name].table ? { ...object(optionIn(merged, name)), ...object(value) } : value)
    }
  }
  return merged
}

export function onlyOptions(options: Options, wanted: (definition: OptionDefinition) => boolean | undefined): Options {
  const chosen: Options = {}
  for (const name of OPTION_NAMES) if (wanted(OPTIONS[name])) setOption(chosen, name, optionIn(options, name))
  // Merging drops the keys that have no value.
  return mergeOptions(chosen)
}

/** One option as a variable or a flag gave it. Text that cannot be read stays text, for the schema to reject. */
export function typedOption(name: OptionName, given: unknown, source: string): Options {
  const options: Options = {}
  const { type, table } = OPTIONS[name]
  const value = typedValue(type, given)
  setOption(options, name, table ? { [table.keyOfFlag]: value } : value)
  return parseOptions(options, source, process.cwd())
}

export function typedValue(type: OptionDefinition['type'], given: unknown): unknown {
  const text = String(given)
  if (type === 'number' && isDecimal(text)) return Number(text.replaceAll('_', ''))
  return type === 'switch' ? (SWITCH_WORDS[text.toLowerCase()] ?? given) : given
}

const isDecimal = (text: string): boolean => /^-?(\d+(_\d+)*\.?\d*|\.\d+)(e\d+)?$/i.test(text)

export function environmentOptions(): Options {
  const layers: Options[] = []
  for (const [variable, value] of Object.entries(process.env)) {
    if (!variable.startsWith(VARIABLE_PREFIX) || !value?.trim()) continue
    const name = OPTION_NAMES.find((each) => OPTIONS[each].variable === variable)
    if (name) layers.push(typedOption(name, value.trim(), variable))
    else rejectMisspeltVariable(variable)
  }
  return mergeOptions(...layers)
}

/**
 * The variables that set the mode and the cap, each with the values that a worker may find in it: what it holds now, and
 * what is in force. Any other was set too late to count. A variable that a flag overrides is left out.
 */
export function guardVariables(options: Options, flags: Options): Record<string, string[]> {
  const harmless: Record<string, string[]> = {}
  for (const name of OPTION_NAMES) {
    const { guard, variable } = OPTIONS[name]
    if (!guard || !variable || optionIn(flags, name) !== undefined) continue
    harmless[variable] = [process.env[variable]?.trim() || [], String(optionIn(options, name) ?? 'live')].flat()
  }
  return harmless
}

/** A misspelt cap would otherwise be no cap. Names that resemble none of ours are the user's own. */
function rejectMisspeltVariable(variable: string): void {
  const ours = OPTION_NAMES.flatMap((name) => OPTIONS[name].variable ?? [])
  const [nearest = ''] = ours.sort((a, b) => distance(a, variable) - distance(b, variable))
  const tolerance = Math.min(TYPO_DISTANCE, (nearest.length - VARIABLE_PREFIX.length) / 2 - 0.5)
  if (distance(nearest, variable) <= tolerance) {
    throw new InputError(`${variable}: unknown variable; the nearest valid one is ${nearest}`)
  }
}
