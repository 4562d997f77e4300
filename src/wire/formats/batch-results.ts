import { type Json, object, objects, text } from '../../basics/json.js'
import { unknownTokens } from '../../domain/tokens.js'
import { AnswerReader } from '../answer-reader.js'
import type { Format, ModelUsage } from '../format.js'
import { anthropic } from './anthropic.js'
import { gemini } from './gemini.js'

// A batch's usage shows only in its results, each of which is an ordinary answer.

function usageIn(result: unknown, format: Format): ModelUsage[] {
  // The headers are the download's, and say nothing of one result.
  const reader = new AnswerReader(format, () => undefined)
  reader.value(object(result))
  const { answer } = reader
  const parts: ModelUsage[] =
    answer.usage.length > 0 ? answer.usage : [{ tokens: unknownTokens(), usage_gap: 'unreported' }]
  return parts.map((part) => ({ ...part, model: part.model ?? answer.model, id: answer.id, service_tier: 'batch' }))
}

const EVERY_LINE = { name: 'hosted-job', marks: /\S/g, holdsManyAnswers: true }

const NOT_BILLED = new Set<unknown>(['errored', 'canceled', 'expired'])

/** One line for each request. */
export const anthropicBatchResults: Format = {
  ...EVERY_LINE,
  reader: (answer) => (line) => {
    const { type, message } = object(line.result)
    if (!NOT_BILLED.has(type)) answer.usage.push(...usageIn(message, anthropic))
  },
}

/** A job that holds its results once it is done, or the lines of the file that it wrote them to. */
export const geminiBatchResults: Format = {
  ...EVERY_LINE,
  reader: (answer) => (payload) => {
    const isJob = text(payload.name)?.startsWith('batches/')
    for (const { response, error, status } of isJob ? inlineResults(payload) : [payload]) {
      const failed = !response && (error || status)
      if (!failed) answer.usage.push(...usageIn(response, gemini))
    }
  },
}

/** The job gives them twice, as its output and as its response. */
function inlineResults(job: Json): Json[] {
  const output = object(object(job.metadata).output ?? job.response)
  return objects(object(output.inlinedResponses).inlinedResponses)
}
