import { count, isObject, type Json, object, objects, positive, text } from '../../basics/json.js'
import { beyondTotal, chargeFields, type Declared, fees, knownFields, mediaOf, unreadFields } from '../charges.js'
import {
  type Answer,
  type Format,
  type ModelUsage,
  noteCharges,
  noteFinish,
  noteToolCall,
  splitPrompt,
  uncached,
} from '../format.js'

const COUNTS = [
  'promptTokenCount',
  'cachedContentTokenCount',
  'toolUsePromptTokenCount',
  'initialPromptTokenCount',
  'candidatesTokenCount',
  'thoughtsTokenCount',
  'totalTokenCount',
  'promptTokensDetails',
  'cacheTokensDetails',
  'toolUsePromptTokensDetails',
  'candidatesTokensDetails',
] as const
type UsageMetadata = Declared<(typeof COUNTS)[number] | 'serviceTier' | 'trafficType'>
const KNOWN = knownFields(...COUNTS)

/** Gemini and Vertex `generateContent`. Each event has a snapshot of the usage, with zeros left out. */
export const gemini: Format = {
  name: 'gemini',
  marks: /("promptTokenCount")|"finishReason"|"functionCall"|"groundingMetadata": ?\{\s*"|"error"/g,
  reader(answer) {
    let metadata: Json = {}
    let searches = 0
    return (payload) => {
      const candidates = objects(payload.candidates)
      answer.recognised ||= candidates.length > 0 || isObject(payload.usageMetadata)
      answer.id = text(payload.responseId) ?? answer.id
      answer.model = text(payload.modelVersion) ?? answer.model
      noteFinish(answer, object(payload.promptFeedback).blockReason)
      for (const { content, finishReason, groundingMetadata } of candidates) {
        noteFinish(answer, finishReason)
        for (const part of objects(object(content).parts)) noteToolCall(answer, object(part.functionCall).name)
        const queries = object(groundingMetadata).webSearchQueries
        if (Array.isArray(queries)) searches = Math.max(searches, new Set(queries.filter(Boolean)).size)
        noteGrounding(answer, object(groundingMetadata))
      }
      answer.final ||= answer.modelFinished

      if (positive(object(payload.usageMetadata).promptTokenCount)) metadata = object(payload.usageMetadata)
      const usage = geminiUsage(metadata)
      if (!usage) return
      usage.web_searches = billedSearches(searches, answer.model)
      answer.usage = [usage]
    }
  },
}

/** Before Gemini 3, grounding is billed once per prompt and not per query. */
export const billedSearches = (queries: number, model = ''): number | undefined =>
  positive(/gemini-[12]\./.test(model) ? Math.min(queries, 1) : queries)

function noteGrounding(answer: Answer, metadata: Json): void {
  const hasAny = (list: unknown) => Array.isArray(list) && list.length > 0
  const fromMaps = objects(metadata.groundingChunks).some(({ maps }) => maps)
  const grounding = fees({
    'grounding with Google Maps': fromMaps || metadata.googleMapsWidgetContextToken,
    'grounding with image search': hasAny(metadata.imageSearchQueries),
    'grounding with your own data': hasAny(metadata.retrievalQueries),
  })
  noteCharges(answer, grounding)
}

/** The tokens of each modality in a list of details. */
function modalities(details: unknown): Map<string, number> {
  const counted = objects(details).filter(({ tokenCount }) => positive(tokenCount))
  return new Map(
    counted.map(({ modality, tokenCount }) => [text(modality)?.toLowerCase() ?? 'text', Number(tokenCount)]),
  )
}

const PRICED_OUTPUT = ['text', 'audio', 'image', 'modality_unspecified']

export function geminiUsage(usage: UsageMetadata): ModelUsage | undefined {
  const prompt = count(usage.promptTokenCount)
  if (prompt === null) return undefined
  const input = prompt + (count(usage.toolUsePromptTokenCount) ?? 0)
  const candidates = count(usage.candidatesTokenCount)
  const output = (candidates ?? 0) + (count(usage.thoughtsTokenCount) ?? 0)
  const addsUp = input + output === usage.totalTokenCount
  const audio = (details: unknown) => modalities(details).get('audio') ?? 0
  const givenAudio = audio(usage.promptTokensDetails) + audio(usage.toolUsePromptTokensDetails)
  const cachedAudio = audio(usage.cacheTokensDetails)
  const made = modalities(usage.candidatesTokensDetails)
  const otherMedia = [...made.keys()].filter((kind) => !PRICED_OUTPUT.includes(kind))
  const tier = text(usage.serviceTier ?? usage.trafficType)?.toLowerCase()
  // A count that is left out is 0 only if the total shows it.
  const knownOutput = candidates !== null || addsUp ? output : null
  const cached = count(usage.cachedContentTokenCount) ?? (addsUp ? 0 : null)
  return {
    tokens: splitPrompt(input, knownOutput, null, cached),
    counts_complete: true,
    media: mediaOf({
      audio_input: givenAudio - cachedAudio,
      audio_cache_read: cachedAudio,
      audio_output: made.get('audio'),
      image_output: made.get('image'),
    }),
    reasoning_tokens: positive(usage.thoughtsTokenCount),
    service_tier: tier?.endsWith('unspecified') ? undefined : tier,
    ...chargeFields([
      ...fees({
        'cached tokens that may be audio': givenAudio && cached && modalities(usage.cacheTokensDetails).size === 0,
      }),
      ...beyondTotal(usage.totalTokenCount, input + output),
      ...otherMedia.flatMap((kind) => fees({ [`${kind} output`]: true })),
      ...unreadFields(usage, KNOWN),
    ]),
  }
}

/** Creating a cache is billed as input, and keeping it by the hour. */
export const geminiCache: Format = {
  name: 'gemini-cache',
  marks: /"error"/g,
  reader: (answer) => (payload) => {
    const size = count(object(payload.usageMetadata).totalTokenCount)
    answer.id = text(payload.name)
    answer.model = text(payload.model)?.replace(/^.*models\//, '')
    answer.final = true
    if (size === null) return
    answer.recognised = true
    answer.usage = [{ ...uncached(size, 0), ...chargeFields(fees({ 'cache storage': true })) }]
  },
}

/** Gemini Live, over a WebSocket. */
export const geminiLive: Format = {
  name: 'gemini-live',
  marks: /"usageMetadata"/g,
  reader: (answer) => (payload) => {
    answer.recognised = true
    // The Gemini API names the output differently here, and Vertex does not.
    const { responseTokenCount, responseTokensDetails, ...others } = object(payload.usageMetadata)
    const usage = geminiUsage({
      candidatesTokenCount: responseTokenCount,
      candidatesTokensDetails: responseTokensDetails,
      ...others,
    })
    if (!usage) return
    answer.final = true
    answer.usage = [usage]
  },
}
