import { ourCommand } from '../basics/command.js'
import type { Rates } from '../model/schema.js'
import type { Listing } from '../pricing/lists/listing.js'
import type { Block } from './document.js'

/** What `prices import` did. Rates are dollars per million tokens. */
export interface ImportResult {
  file: string
  source: string
  /** `lacks` names the rates that the run needed and the list does not give. */
  added: { model: string; provider: string; listed_as: string; rates: Rates; lacks: string[] }[]
  kept: string[]
  not_added: { model: string; reason: string; listings?: Listing[] }[]
}

function describe(rates: Rates | string): string {
  if (typeof rates === 'string') return rates
  const { long_context, ...plain } = rates
  const parts = Object.entries(plain).map(([name, rate]) => `${name} ${rate}`)
  if (long_context) parts.push(`other rates above ${long_context.threshold} tokens`)
  return parts.join(', ')
}

function whyNot({ model, reason, listings }: ImportResult['not_added'][number], file: string): string {
  const opening = `${model} was not added: ${reason}.`
  if (!listings) return `${opening} Try another list, or write its rates in ${file}.`
  const offers = listings.map(({ provider, names, rates }) => `  ${provider} (${names[0]}): ${describe(rates)}`)
  const oneProvider = new Set(listings.map(({ provider }) => provider)).size === 1
  const remedy = oneProvider ? `Copy the one that applies to ${file}` : 'Say who bills you with --provider'
  return [`${opening} ${remedy}:`, ...offers].join('\n')
}

export function importView({ file, source, added, kept, not_added }: ImportResult): Block[] {
  const lines = [
    ...added.map(({ model, provider, rates }) => `added ${model} (${provider}): ${describe(rates)}`),
    ...kept.map((model) => `kept ${model}, which already has a price`),
  ]
  if (added.length > 0) lines.push(`next: ${ourCommand(['reprice', '--overwrite'])} applies them to the latest run`)
  if (lines.length + not_added.length === 0) lines.push('every model of the latest run has a price')
  const incomplete = added.filter(({ lacks }) => lacks.length > 0)
  return [
    { heading: `Prices from ${source} for ${file}, in US dollars per million tokens` },
    { lines },
    ...incomplete.map(({ model, lacks }) => ({
      warning: `The run also needed ${lacks.join(' and ')} for ${model}, which the list does not give. Add that in ${file}.`,
    })),
    ...not_added.map((model) => ({ warning: whyNot(model, file) })),
  ]
}
