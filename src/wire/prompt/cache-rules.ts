// What vendors document about their prompt caches. docs/explain.md has the same as a table.

export interface CacheRules {
  /** Nothing is cached unless the request marks it. */
  needsMarker: boolean
  /** The shortest prefix that is cached, in tokens. It is not known for a model that we do not recognise. */
  minimum: number | undefined
  /** The longest prefix that is cached, in tokens. */
  most: number
  /** Seconds for which an unused entry lasts by default. */
  lifetime: number
}

export const USUAL_MINIMUM = 1024

// The first match wins. Where sources differ the higher minimum is used, which can only hide a break.
const MODELS: [model: RegExp, needsMarker: boolean, minimum: number, lifetime: number, most?: number][] = [
  [/gpt-3|gpt-4(?![.o])|claude-(2|instant|v2)|gemini-(1|2\.0)/, false, Number.POSITIVE_INFINITY, 0],
  [/claude-(opus|fable|mythos)-5/, true, 512, 300],
  [/claude-(haiku|opus-4[-.][5-7](?!\d))/, true, 4096, 300],
  [/claude-3.*haiku/, true, 2048, 300],
  [/claude/, true, USUAL_MINIMUM, 300],
  [/amazon\.nova/, true, USUAL_MINIMUM, 300, 20_000],
  [/gemini-2\.5/, false, 2048, 300],
  [/gemini/, false, 4096, 300],
  [/gpt-(5\.[5-9]|[6-9])/, false, USUAL_MINIMUM, 24 * 3600],
  [/gpt-[45]|(^|\/)o\d/, false, USUAL_MINIMUM, 300],
]

export function cacheRulesFor(model: string): CacheRules {
  // OpenRouter answers with claude-4.5-haiku for claude-haiku-4.5.
  const name = model.toLowerCase().replace(/claude-([4-9][.\d]*)-([a-z]+)/, 'claude-$2-$1')
  const [, needsMarker = false, minimum, lifetime = 300, most = Number.POSITIVE_INFINITY] =
    MODELS.find(([pattern]) => pattern.test(name)) ?? []
  return { needsMarker, minimum, most, lifetime }
}
