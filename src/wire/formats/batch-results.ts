import { type Json, object, objects, text } from '../../basics/json.js'
import { unknownTokens } from '../../domain/tokens.js'
import type { Answer, Format, Header, ModelUsage } from '../format.js'
import { anthropic } from './anthropic.js'
import { gemini } from './gemini.js'

// A batch's usage shows only in its results, each of which is an ordinary answer.

function usageIn(result: unknown, format: Format, header: Header): ModelUsage[] {
  const answer: Answer = { usage: [] }
  format.reader(answer, header)(object(result))
  const parts: ModelUsage[] =
    answer.usage.length > 0 ? answer.usage : [{ tokens: unknownTokens(), usage_gap: 'unreported' }]
  return parts.map((part) => ({ ...part, model: part.model ?? answer.model, id: answer.id, service_tier: 'batch' }))
}

const EVERY_LINE = { name: 'hosted-job', marks: /\S/g, holdsManyAnswers: true }

const NOT_BILLED = new Set<unknown>(['errored', 'canceled', 'expired'])

/** One line for each request. */
export const anthropicBatchResults: Format = {
  ...EVERY_LINE,
  reader: (answer, header) => (line) => {
    const { type, message } = object(line.result)
    if (!NOT_BILLED.has(type)) answer.usage.push(...usageIn(message, anthropic, header))
  },
}

/** A job that holds its results once it is done, or the lines of the file that it wrote them to. */
export const geminiBatchResults: Format = {
  ...EVERY_LINE,
  reader: (answer, header) => (payload) => {
    const isJob = text(payload.name)?.startsWith('batches/')
    for (const { response, error, status } of isJob ? inlineResults(payload) : [payload]) {
      const failed = !response && (error || status)
      if (!failed) answer.usage.push(...usageIn(response, gemini, header))
    }
  },
}

/** The job gives them twice, as its output and as its response. */
function inlineResults(job: Json): Json[] {
  const output = object(object(job.metadata).output ?? job.response)
  return objects(object(output.inlinedResponses).inlinedResponses)
}
