import type { RawRecord } from '../domain/raw.js'
import { lacksUsage, unknownTokens } from '../domain/tokens.js'
import { billingOf } from '../wire/billing.js'
import type { CallEnding } from '../wire/ending.js'
import type { Answer, ModelUsage } from '../wire/format.js'
import { isLoopback, type ModelRequest, pathnameOf } from '../wire/request.js'
import type { RequestShape } from '../wire/request-shape.js'
import type { Route } from '../wire/routes.js'
import { isAppsAnswer } from './own-hop.js'

type CommonFields = Omit<RawRecord, 'model' | 'tokens'>

/** What is kept of a request once it has gone. */
export interface CallFacts {
  route: Route
  host: string
  pathname: string
  shape: RequestShape
  requestLength: number
  /** What all the call's records have. */
  common: CommonFields
}

export function factsOf(
  { route, host, path, body, swappedFrom }: ModelRequest,
  shape: RequestShape,
  { origin, process, attribution }: Pick<RawRecord, 'origin' | 'process' | 'attribution'>,
): CallFacts {
  const { vendor, region } = billingOf(host, path, shape.model)
  const common = {
    requested_model: shape.model,
    swapped_from: swappedFrom,
    origin,
    vendor,
    region,
    loopback: isLoopback(host) || undefined,
    process,
    attribution,
  }
  return { route, host, pathname: pathnameOf(path), shape, requestLength: body?.length ?? 0, common }
}

interface Exchange {
  status: number | undefined
  answer: Answer | undefined
  ending: CallEnding
  forwarded: boolean | undefined
}

/** Whether an exchange was a model call, now that all is known about it. */
export function wasModelCall({ shape }: CallFacts, exchange: Exchange): boolean {
  const { status, answer, ending, forwarded } = exchange
  if (answer?.recognised) return true
  if (forwarded || shape.likelihood === 'unlikely') return false
  if (status === undefined) return true
  const isOtherAnswer = ending === 'complete' && status < 300
  if (isAppsAnswer(shape, isOtherAnswer)) return false
  return shape.likelihood === 'certain' || !isOtherAnswer
}

/** Why the counts of an accepted call are missing or may fall short. */
export function gapOf(
  answer: Answer,
  ending: CallEnding,
  body: { endedInError: boolean; tooLarge: boolean; streamed: boolean; lacksItsEnd: boolean } | undefined,
): RawRecord['usage_gap'] {
  if (answer.queued) return 'queued'
  const counted = answer.usage.length > 0 && !answer.usage.some(({ tokens }) => lacksUsage(tokens))
  if (counted && answer.final) return undefined
  if (body?.endedInError) return 'vendor_error'
  if (ending === 'network_error') return 'network_error'
  if (ending !== 'complete' && !answer.final) return 'abandoned'
  if (body?.tooLarge) return 'oversized'
  // A proxy that loses the vendor can close a stream in good order, before the final counts have come.
  if (body?.streamed && (counted || body.lacksItsEnd)) return 'network_error'
  return counted ? undefined : 'unreported'
}

/** One record for each model that had a part in the answer. */
export function recordsFor(
  { route, common }: CallFacts,
  answer: Answer,
  streamed: boolean | undefined,
  usage_gap: RawRecord['usage_gap'],
): RawRecord[] {
  const api = streamed ? `${route.format.name}-stream` : route.format.name
  const parts: ModelUsage[] = answer.usage.length > 0 ? answer.usage : [{ tokens: unknownTokens() }]
  const records: RawRecord[] = parts.map((part) => {
    const model = part.model ?? answer.model ?? common.requested_model
    return Object.assign({ model, id: answer.id, api, usage_gap }, common, part, { model })
  })
  // The answer is the main model's, which advisors and compaction only served.
  const main = records.find(({ model }) => model === answer.model) ?? (records[0] as RawRecord)
  main.finish_reason = answer.finishReason
  if (answer.toolCalls?.length) main.tool_calls = [...answer.toolCalls]
  return records
}
