import type { Tokens, UsageRecord } from './schema.js'

export const COUNTERS = ['input', 'output', 'cache_write', 'cache_read'] as const

export const unknownTokens = (): Tokens => ({ input: null, output: null, cache_write: null, cache_read: null })

export const promptSize = (tokens: Tokens): number =>
  (tokens.input ?? 0) + (tokens.cache_write ?? 0) + (tokens.cache_read ?? 0)

export const tokenSum = (tokens: Tokens): number => promptSize(tokens) + (tokens.output ?? 0)

export const lacksUsage = (tokens: Tokens): boolean => tokens.input === null || tokens.output === null

/** The sum of the known values, or `null` if neither is known. */
export const addKnown = (a: number | null, b: number | null): number | null => (a === null ? b : a + (b ?? 0))

export const addTokens = (a: Tokens, b: Tokens): Tokens => ({
  input: addKnown(a.input, b.input),
  output: addKnown(a.output, b.output),
  cache_write: addKnown(a.cache_write, b.cache_write),
  cache_read: addKnown(a.cache_read, b.cache_read),
})

/** The estimated tokens of a call's tools and system prompt, if its prompt's parts are known. */
export const headSize = ({ prompt_parts }: Pick<UsageRecord, 'prompt_parts'>): number | undefined =>
  prompt_parts?.reduce((size, { kind, tokens }) => (kind === 'system' || kind === 'tools' ? size + tokens : size), 0)
