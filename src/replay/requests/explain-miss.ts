import { sharedEnds } from '../../basics/shared-ends.js'
import type { ReplayContext } from '../context.js'
import type { Exchange } from '../recording-schema.js'
import { clockPatternsFor } from './clock-texts.js'
import { asJson, type Leaf } from './leaves.js'
import { fillsBlanks, isSameLeaf, type Matcher, type Sought } from './matcher.js'
import { differingHeaders, routeOf } from './recorded-request.js'
import type { ComparableBody } from './request-reader.js'

const MOST_DIFFERENCES = 5
const EXCERPT = 60

export const ONLY_THE_CLOCK =
  'Only a date or a time of day differs. If the clock wrote it, a new recording will miss too.'

interface Mismatch {
  place: string
  recorded: string | undefined
  sent: string | undefined
  /** Both texts, if the recording has its own in full, so that a pattern can still be applied to it. */
  texts?: [recorded: string, sent: string]
}

/** How a request differs from the most similar recorded one, as lines for a person. `shown` is its body without secrets. */
export function explainMiss(
  sought: Sought,
  shown: ComparableBody,
  exchanges: readonly Exchange[],
  matcher: Matcher,
  { ignored }: ReplayContext,
): string {
  const differencesFrom = (exchange: Exchange, index: number): Mismatch[] => {
    const route = routeOf(exchange.request)
    const headers = differingHeaders(exchange, sought.headers, ignored).map((name) => ({
      place: name.startsWith('?') ? `parameter ${name}` : `header ${name}`,
      recorded: exchange.request.headers?.[name],
      sent: sought.headers?.[name],
    }))
    const routes = fillsBlanks(route, sought.route)
      ? []
      : [{ place: 'request', recorded: route, sent: sought.redactor?.name(sought.route) }]
    return [...routes, ...headers, ...inBodies(exchange, matcher.recordedBody(index), sought, shown, matcher)]
  }
  const shared = (differences: Mismatch[]) =>
    differences.reduce((sum, { recorded, sent }) => sum + commonPrefix(recorded, sent), 0)
  const [nearest] = exchanges
    .map((exchange, index) => ({ exchange, index, differences: differencesFrom(exchange, index) }))
    .sort((a, b) => a.differences.length - b.differences.length || shared(b.differences) - shared(a.differences))
  if (!nearest) return 'Nothing is recorded for this execution.'

  const { exchange, index, differences } = nearest
  if (differences.length === 0) {
    if (!matcher.match(index, sought)) return 'Its ids or temporary folders are not paired as in the recorded request.'
    if (exchange.timed_out) return 'When it was recorded, the execution timed out before this request was answered.'
    return 'The same request was recorded, but fewer times than it is now sent.'
  }
  const more = differences.length - MOST_DIFFERENCES
  return [
    'It differs from the nearest recorded request at:',
    ...differences.slice(0, MOST_DIFFERENCES).flatMap(linesOf),
    ...(more > 0 ? [`  and ${more} more`] : []),
    ...adviceOnClock(differences),
  ].join('\n')
}

function adviceOnClock(differences: readonly Mismatch[]): string[] {
  const pairs = differences.flatMap(({ texts }) => (texts ? [texts] : []))
  const patterns = pairs.length === differences.length && clockPatternsFor(pairs)
  if (!patterns) return []
  return [ONLY_THE_CLOCK, 'Add this to the options of quickstarted:', `  replayIgnore: [${patterns.join(', ')}]`]
}

function inBodies(
  exchange: Exchange,
  body: ComparableBody,
  sought: Sought,
  shown: ComparableBody,
  matcher: Matcher,
): Mismatch[] {
  return keysOf(sought.body.blocks, body.blocks).flatMap((name) => {
    const [recorded, sent] = [body.blocks.get(name), sought.body.blocks.get(name)]
    if (recorded && matcher.matchBlock(exchange, recorded, sent, sought)) return []
    return keysOf(sent?.leaves, recorded?.leaves)
      .filter((place) => !isSameLeaf(recorded?.leaves.get(place), sent?.leaves.get(place)))
      .map((place) => inLeaves(place, recorded?.leaves.get(place), shown.blocks.get(name)?.leaves.get(place)))
  })
}

const keysOf = (...maps: (ReadonlyMap<string, unknown> | undefined)[]): string[] => [
  ...new Set(maps.flatMap((map) => [...(map?.keys() ?? [])])),
]

function inLeaves(place: string, recorded: Leaf | undefined, shown: Leaf | undefined): Mismatch {
  const sent = shown && asJson(shown)
  if (recorded?.isString && shown?.isString) {
    return { place, recorded: asJson(recorded), sent, texts: [recorded.text, shown.text] }
  }
  if (!recorded?.digest) return { place, recorded: recorded && asJson(recorded), sent }
  const { tool, length, text } = recorded.digest
  if (tool !== undefined) {
    return { place: `${place}, the result of the tool ${tool}`, recorded: `a digest of ${length} characters`, sent }
  }
  const remains = JSON.stringify(text)
  return { place: remains === sent ? `${place}, in a value that is blanked here` : place, recorded: remains, sent }
}

function linesOf({ place, recorded, sent }: Mismatch): string[] {
  const from = Math.max(0, commonPrefix(recorded, sent) - EXCERPT / 2)
  const excerpt = (value = '(absent)') =>
    `${from ? '…' : ''}${value.slice(from, from + 2 * EXCERPT)}${value.length > from + 2 * EXCERPT ? '…' : ''}`
  return [`  ${place}`, `    recorded: ${excerpt(recorded)}`, `    sent:     ${excerpt(sent)}`]
}

const commonPrefix = (a = '', b = ''): number => sharedEnds(a, b).start
