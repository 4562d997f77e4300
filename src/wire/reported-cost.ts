import { isObject, type Json, object, objects } from '../basics/json.js'
import { fromNano, toNano } from '../domain/tally.js'
import type { Header } from './format.js'

// What an answer says that it cost, in US dollars. Gateways add this to whichever format they speak.
// The guards count it, so a figure is read only where its name or its service's manual gives the unit.

/** https://docs.x.ai/developers/cost-tracking */
const XAI_TICKS_PER_DOLLAR = 1e10
/** Past this, a sum of nano-dollars is no longer exact. */
const MOST_DOLLARS = 1e6

/** The fields of a usage object that `costInUsage` accounts for. */
export const COST_FIELDS = new Set([
  'cost',
  'cost_details',
  'cost_in_usd_ticks',
  'estimated_cost',
  'gateway_cost',
  'market_cost',
])

const CURRENCY_FIELD = /^(?:currency|cost_currency|cost_unit)$/
/** As `cost_rub`, which Polza sends beside a `cost` in roubles. */
const COST_IN_OTHER_UNIT = /^cost_(?:in_)?(?!usd$)(?:[a-z]{3}|credits)$/

/** Some gateways write amounts as strings. */
function dollars(value: unknown): number | undefined {
  const amount = typeof value === 'string' && value.trim() !== '' ? Number(value) : value
  if (typeof amount !== 'number' || !(amount >= 0 && amount < MOST_DOLLARS)) return undefined
  return fromNano(toNano(amount))
}

function namesOtherUnit(holder: Json): boolean {
  return Object.entries(holder).some(([field, value]) => {
    if (CURRENCY_FIELD.test(field)) return typeof value === 'string' && value.toUpperCase() !== 'USD'
    return COST_IN_OTHER_UNIT.test(field)
  })
}

export function costInUsage(usage: Json): number | undefined {
  // xAI
  if (typeof usage.cost_in_usd_ticks === 'number') return dollars(usage.cost_in_usd_ticks / XAI_TICKS_PER_DOLLAR)
  // Perplexity
  if (isObject(usage.cost)) return namesOtherUnit(usage.cost) ? undefined : dollars(usage.cost.total_cost)
  // OpenRouter, whose credits are dollars, Vercel's AI Gateway, LiteLLM's streams and DeepInfra
  const cost = dollars(usage.gateway_cost ?? usage.cost ?? usage.estimated_cost)
  if (cost === undefined || namesOtherUnit(usage)) return undefined
  if (usage.is_byok !== true) return cost
  // With the user's own key, the gateway's cost is only its fee, and the vendor bills the rest.
  return withUpstream(cost, object(usage.cost_details).upstream_inference_cost ?? usage.market_cost)
}

function withUpstream(fee: number, upstream: unknown): number | undefined {
  const rest = dollars(upstream)
  return rest === undefined ? undefined : dollars(fee + rest)
}

/** What Vercel's AI Gateway says of a call, in its own format or in one that it imitates. */
export function vercelMetadata(payload: Json): Json {
  const choice = object(objects(payload.choices)[0])
  const holder = object(choice.message ?? choice.delta ?? payload.response)
  return object(object(payload.providerMetadata ?? payload.provider_metadata ?? holder.provider_metadata).gateway)
}

function vercelCost(gateway: Json): number | undefined {
  // `gatewayCost` is what is debited. `cost` leaves out surcharges, such as that for zero data retention.
  const cost = dollars(gateway.gatewayCost ?? gateway.cost)
  if (cost === undefined) return undefined
  const attempts = objects(object(gateway.routing).modelAttempts).flatMap((model) => objects(model.providerAttempts))
  const ownKey = attempts.some(({ success, credentialType }) => success && credentialType === 'byok')
  return ownKey ? withUpstream(cost, gateway.marketCost) : cost
}

/** A `cost` beside the usage counts only as `{ usd }`, and only if no part of it was paid in another unit. */
function costBesideUsage(cost: unknown): number | undefined {
  if (!isObject(cost)) return undefined
  const { usd, ...otherUnits } = cost
  if (Object.values(otherUnits).some(isAboveZero)) return undefined
  return dollars(usd) || undefined
}

const isAboveZero = (amount: unknown): boolean =>
  (typeof amount === 'number' || typeof amount === 'string') && Number(amount) > 0

export function costInBody(payload: Json): number | undefined {
  const holder = object(payload.response ?? payload.interaction ?? objects(payload.choices)[0])
  const usage = object(payload.usage ?? payload.usageMetadata ?? holder.usage)
  return costInUsage(usage) ?? vercelCost(vercelMetadata(payload)) ?? costBesideUsage(payload.cost)
}

/** Whether the answer has a `cost` beside its usage, in whatever unit. */
export function namesCost({ cost }: Json): boolean {
  return isObject(cost) ? Object.values(cost).some(isAboveZero) : isAboveZero(cost)
}

/** LiteLLM's. Recordings keep it, so that a budget in dollars ends a replay where it ended the live run. */
export const COST_HEADER = 'x-litellm-response-cost'

export function costInHeaders(header: Header, streamed: boolean): number | undefined {
  const cost = dollars(header(COST_HEADER))
  // A stream's headers leave before its cost is known, and then say 0.
  return streamed && cost === 0 ? undefined : cost
}

const CACHE_STATUS_HEADERS = ['cf-aig-cache-status', 'helicone-cache', 'x-portkey-cache-status']

/** Such an answer repeats the usage of the call that filled the cache. */
export function isGatewayCacheHit(header: Header): boolean {
  if (header('x-litellm-cache-key')) return true
  return CACHE_STATUS_HEADERS.some((name) => /\bhit$/i.test(header(name) ?? ''))
}
