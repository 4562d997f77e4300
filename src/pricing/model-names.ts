import { withoutAccount } from '../domain/arn.js'

// Vendors spell one model in several ways. Nothing here treats two different models or snapshots as one.

/** A date or a revision: -2025-08-07, -20250929, @20250929, -0613, -001. */
const SNAPSHOT = /[-@](\d{4}-\d\d-\d\d|\d\d-\d{4}|\d{8}|\d{6}|\d{3,4})$/
/** us.anthropic.NAME-v1:0 */
const BEDROCK_ID = /^(?:[a-z-]+\.)+([a-z].*?)(?:-v?\d+:\d+|-v\d+)?$/

/** A name, then what follows each `provider:` or `provider/` in it. */
export function tails(name: string): string[] {
  const lower = withoutAccount(name.trim()).toLowerCase()
  return [lower, ...Array.from(lower.matchAll(/[:/]/g), ({ index }) => lower.slice(index + 1))]
}

/** Without its provider. */
function bare(name: string): string {
  const last = name.trim().toLowerCase().replace(/^.*\//, '')
  return BEDROCK_ID.exec(last)?.[1] ?? last
}

export const undated = (name: string): string => name.replace(SNAPSHOT, '')

/** The same for claude-sonnet-4.6, claude-sonnet-4-6 and claude-4.6-sonnet. */
function spelling(name: string): string {
  const parts = name.split(/[-_.@]/)
  const hasDigit = (part: string) => /\d/.test(part)
  return [...parts.filter((part) => !hasDigit(part)).sort(), ...parts.filter(hasDigit)].join('-')
}

/**
 * The names that may price a call, best first.
 * The requested name applies only where the answer names the same model, a snapshot of it, or none.
 */
export function priceNames(reported: string | null, requested: string | null): string[] {
  if (reported === null || requested === null) return [reported ?? requested].filter((name) => name !== null)
  const served = bare(reported)
  const asked = tails(bare(requested)).map((name) => name.replace(/[-@](latest|default)$/, ''))
  const matches = (names: string[], name: string) => names.map(spelling).includes(spelling(name))
  // An ARN names one model, whatever the answer calls it. A prompt router's can lead to several.
  const isArn = /^arn:(?!.*prompt-router\/)/.test(requested)
  const saysNoMore = isArn || matches([...asked, ...asked.map(undated)], served)

  // Bedrock's id, Vertex's name and `azure/NAME` say who bills the call, and the answer's bare name does not.
  // Vertex needs a version in every name, so there a name without one is the same model too.
  if (saysNoMore && requested.length >= reported.length) {
    return [...new Set([requested, reported, requested.replace(/@\w+$/, '')])]
  }
  return saysNoMore || matches(asked, undated(served)) ? [reported, requested] : [reported]
}
