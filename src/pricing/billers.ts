import type { RawRecord } from '../domain/raw.js'

/** Stands for the vendor of a call to a host that we do not know, such as a proxy or a local server. */
export const UNKNOWN_VENDOR = 'unknown'

/**
 * We know these vendors by their hosts, and what they sell can be had elsewhere at other prices, or run locally.
 * OpenAI, Anthropic, Google and xAI are not among them: an unknown host that serves their models passes the calls on.
 */
const ONLY_AT_OWN_HOST = new Set([
  ...['azure', 'vertex', 'bedrock', 'openrouter', 'vercel', 'huggingface', 'replicate'],
  ...['together', 'groq', 'deepinfra', 'fireworks', 'cerebras', 'sambanova'],
  ...['mistral', 'cohere', 'deepseek', 'perplexity', 'moonshot', 'zai', 'voyage', 'jina'],
])

/** Nothing for a call that no host answered: one that was mocked, or recorded by hand. */
export function billerOf({ vendor, api, origin }: RawRecord): string | undefined {
  return vendor ?? (api !== undefined && origin !== 'mock' ? UNKNOWN_VENDOR : undefined)
}

/** Whether an entry with this `vendor` may price a call that `biller` billed. */
export function mayPrice(vendor: string | undefined, biller: string | undefined): boolean {
  if (vendor === undefined || biller === undefined || vendor === biller) return true
  return biller === UNKNOWN_VENDOR && !ONLY_AT_OWN_HOST.has(vendor)
}
