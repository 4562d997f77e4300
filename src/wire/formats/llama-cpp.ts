import { count, object, text } from '../../basics/json.js'
import type { Declared } from '../charges.js'
import { addParts, type Format, noteFinish, splitPrompt } from '../format.js'

type Result = Declared<'model' | 'stop' | 'stop_type' | 'tokens_evaluated' | 'tokens_predicted' | 'timings'>

/** llama-server's own routes. Each prompt of a request ends with its own counts. */
export const llamaCpp: Format = {
  name: 'llama-cpp',
  marks: /"stop": ?true|"error"/g,
  reader: (answer) => (payload: Result) => {
    const prompt = count(payload.tokens_evaluated)
    if (prompt === null) return
    answer.recognised = true
    if (payload.stop === false) return
    answer.model = text(payload.model) ?? answer.model
    answer.final = true
    noteFinish(answer, payload.stop_type)

    // `tokens_cached` is what the slot holds afterwards, not what was read from it.
    const tokens = splitPrompt(prompt, count(payload.tokens_predicted), null, count(object(payload.timings).cache_n))
    const [earlier] = answer.usage
    if (earlier) answer.usage = [{ tokens: addParts(earlier.tokens, tokens), counts_complete: true, combined: true }]
    else answer.usage = [{ tokens, counts_complete: true }]
  },
}
