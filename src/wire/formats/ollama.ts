import { count, object, objects, text } from '../../basics/json.js'
import type { Declared } from '../charges.js'
import { type Format, noteFinish, noteToolCall, splitPrompt } from '../format.js'

type Line = Declared<
  | 'model'
  | 'message'
  | 'done'
  | 'error'
  | 'done_reason'
  | 'prompt_eval_count'
  | 'prompt_eval_cached_count'
  | 'eval_count'
>

/** Ollama's own API. The final counts are on the last line. */
export const ollama: Format = {
  name: 'ollama',
  marks: /eval_count"|"done": ?true|"done_reason"|"tool_calls"|"error"/g,
  reader: (answer) => (payload: Line) => {
    answer.model = text(payload.model) ?? answer.model
    noteFinish(answer, payload.done_reason)
    // An app's own route may have the same path and words, but names no model.
    answer.isOver = answer.model !== undefined && (payload.done === true || text(payload.error) !== undefined)
    for (const call of objects(object(payload.message).tool_calls)) noteToolCall(answer, object(call.function).name)

    // A request without a prompt only loads or unloads the model.
    answer.idle = payload.done_reason === 'load' || payload.done_reason === 'unload'
    const prompt = answer.idle ? 0 : count(payload.prompt_eval_count)
    const output = answer.idle || 'embeddings' in payload ? 0 : count(payload.eval_count)
    if (prompt === null && output === null) return
    answer.recognised = true
    answer.final = payload.done !== false
    const tokens = splitPrompt(prompt, output, null, count(payload.prompt_eval_cached_count))
    answer.usage = [{ tokens, counts_complete: true }]
  },
}
