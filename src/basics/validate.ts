import * as z from 'zod/mini'
import { InputError } from './error.js'
import type { Rule } from './fields.js'
import { show, unknownKey } from './nearest.js'

export const fromRule = <T>({ accepts, expected }: Rule) =>
  z.custom<T>(accepts, {
    error: ({ input }) => (input === undefined ? 'is missing' : `must be ${expected}, got ${show(input)}`),
  })

/** An object that names the nearest valid key when it is given an unknown one. */
export const closedObject = <Shape extends z.core.$ZodLooseShape>(shape: Shape) =>
  z.strictObject(shape, {
    error: (issue) =>
      issue.code === 'unrecognized_keys' ? `has an ${unknownKey(issue.keys[0] ?? '', Object.keys(shape))}` : undefined,
  })

function cause(issue: z.core.$ZodRawIssue): string {
  if (issue.input === undefined) return 'is missing'
  const got = `got ${show(issue.input)}`
  if (issue.code === 'invalid_type') return `must be of type ${issue.expected}, ${got}`
  if (issue.code === 'invalid_value') return `must be one of ${issue.values.map(show).join(', ')}, ${got}`
  if (issue.code === 'too_small') return `must be at least ${issue.minimum}, ${got}`
  return `is not valid, ${got}`
}

export const keyPath = (path: readonly PropertyKey[]): string =>
  path.map((key) => (/^[\w-]+$/.test(String(key)) ? String(key) : JSON.stringify(key))).join('.')

/** Parses `value`, or throws one line with the source, the key and the cause. */
export function validate<T>(schema: z.ZodMiniType<T>, value: unknown, source: string, at: PropertyKey[] = []): T {
  const result = z.safeParse(schema, value, { error: cause })
  if (result.success) return result.data
  const { issues } = result.error
  // A misspelt key also shows as a missing one, and the misspelling is the cause.
  const issue = issues.find(({ code }) => code === 'unrecognized_keys') ?? issues[0]
  throw new InputError(`${source}: ${keyPath([...at, ...(issue?.path ?? [])]) || 'the top level'} ${issue?.message}`)
}

/** A check that is far quicker than `validate` on much data, but names no fault. It is compiled when first used. */
export function quickCheck<T>(schema: z.ZodMiniType<T>): (value: unknown) => value is T {
  let compiled: z.ZodMiniType<T> | undefined
  return (value): value is T => {
    compiled ??= z.compile(schema)
    return z.validate(compiled, value)
  }
}
