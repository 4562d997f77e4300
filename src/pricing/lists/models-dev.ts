import { isObject, type Json, object, objects, text } from '../../basics/json.js'
import { MILLION } from '../units.js'
import { type ListFormat, type Quote, type Quoted, ratesOf } from './listing.js'

/** The api.json of models.dev: dollars per million tokens, by provider and then by model. */
export const modelsDev: ListFormat = {
  source: 'models.dev',
  recognises: (list) => objects(Object.values(object(list))).some(({ models }) => isObject(models)),
  listings: (list) =>
    Object.entries(object(list)).flatMap(([provider, entry]) =>
      Object.entries(object(object(entry).models)).map(([name, model]) => ({
        provider,
        names: [name, text(object(model).id) ?? name],
        rates: ratesOf(quoteOf(object(model))),
      })),
    ),
}

const quoted = ({ input, output, cache_write, cache_read, input_audio, output_audio }: Json): Quoted => ({
  input,
  output,
  cache_write,
  cache_read,
  audio_input: input_audio,
  audio_output: output_audio,
})

/** A mode is a service tier if the request that selects it names one, or a speed. */
function tiersOf(model: Json): Quote['tiers'] {
  const modes = objects(Object.values(object(object(model.experimental).modes)))
  const named = modes.flatMap(({ provider, cost }) => {
    const body = object(object(provider).body)
    const name = text(body.service_tier ?? body.speed)
    return name ? [[name, { base: quoted(object(cost)) }]] : []
  })
  return Object.fromEntries(named)
}

function quoteOf(model: Json): Quote {
  const cost = object(model.cost)
  const steps = objects(cost.tiers).map((step) => {
    const { type = 'context', size } = object(step.tier)
    return { threshold: type === 'context' ? size : undefined, rates: quoted(step) }
  })
  // The older field stays beside `tiers`, even where the threshold is not 200,000.
  if (steps.length === 0 && isObject(cost.context_over_200k)) {
    steps.push({ threshold: 200_000, rates: quoted(cost.context_over_200k) })
  }
  return {
    perTokens: MILLION,
    base: quoted(cost),
    steps,
    tiers: tiersOf(model),
    reasoning: cost.reasoning,
    perRequest: cost.request,
  }
}
