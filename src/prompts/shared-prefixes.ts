import type { BlockOutline } from './outline.js'
import { extendId, type Link, type OutlinedCall, sameToolNames } from './outlined-call.js'
import { areAlike, joinSketches } from './sketch.js'

/** How many of the latest distinct heads a new one is compared with. */
const MOST_HEADS = 64

type Prefix = [id: number, length: number]

interface Uses {
  first: OutlinedCall
  latest: OutlinedCall
  /** The id of the one prompt that begins like this, unless there are several. */
  onlyPrompt: number | undefined
}

/** The prefixes that conversations have in common, in one test or across the run. */
export class SharedPrefixes {
  private readonly uses = new Map<number, Uses>()
  private readonly recentHeads: Uses[] = []

  /** The earlier call whose prefix the first call of a conversation has, or nearly has. */
  find(call: OutlinedCall, unmarked: boolean): Link | undefined {
    const prefixes = prefixesOf(call, call.cache.needsMarker)
    const prompt = prefixes.at(-1)?.[0]
    // A repeated test sends its whole prompt again, which says nothing of where a marker belongs.
    // What it marked can still have expired.
    const telling = prefixes.filter(([id, length]) => {
      const uses = this.uses.get(id)
      if (length === call.headLength || uses?.onlyPrompt !== prompt) return true
      return call.outline.markers?.includes(length) && call.comesTooLateFor(uses?.latest)
    })
    const shared = this.longest(call, telling)
    const isWorthCaching = shared !== undefined && call.tokensIn(shared.length) >= call.cache.minimum
    const found = unmarked && !isWorthCaching ? this.longest(call, prefixes) : shared
    if (found) return found
    // Calls that start together with the same head all miss, and no change is to blame.
    if (call.headLength === 0 || this.uses.has(call.headId)) return undefined
    for (const uses of this.recentHeads.toReversed()) {
      const earlier = answeredBefore(call, uses)
      if (earlier && nearlySameHead(earlier, call)) return { earlier, length: call.headLength, rewritten: false }
    }
    return undefined
  }

  add(call: OutlinedCall): void {
    const prefixes = prefixesOf(call, call.cache.needsMarker && !call.link)
    const prompt = prefixes.at(-1)?.[0]
    for (const [id, length] of prefixes) {
      const uses = this.uses.get(id) ?? { first: call, latest: call, onlyPrompt: prompt }
      if (uses.onlyPrompt !== prompt) uses.onlyPrompt = undefined
      const isNewHead = length === call.headLength && !this.uses.has(id)
      if (isNewHead && this.recentHeads.push(uses) > MOST_HEADS) this.recentHeads.shift()
      uses.latest = call
      this.uses.set(id, uses)
    }
  }

  private longest(call: OutlinedCall, prefixes: readonly Prefix[]): Link | undefined {
    for (const [id, length] of prefixes.toReversed()) {
      const earlier = answeredBefore(call, this.uses.get(id))
      if (earlier) return { earlier, length, rewritten: false }
    }
    return undefined
  }
}

/** The id and the length of a call's head and, where a marker could still go anywhere, of each longer prefix. */
function prefixesOf({ blocks, headLength, headId }: OutlinedCall, all: boolean): Prefix[] {
  const prefixes: Prefix[] = headLength > 0 ? [[headId, headLength]] : []
  let id = headId
  for (let at = headLength; all && at < blocks.length; at++) {
    id = extendId(id, blocks[at] as BlockOutline)
    prefixes.push([id, at + 1])
  }
  return prefixes
}

/** The latest use keeps an entry alive, provided that the first had written it in time. */
const answeredBefore = (call: OutlinedCall, uses: Uses | undefined): OutlinedCall | undefined =>
  uses && uses.first.answeredAt <= call.startedAt ? uses.latest : undefined

/** Other tools or other instructions make another agent, which no change to the code would let share a prefix. */
function nearlySameHead(a: OutlinedCall, b: OutlinedCall): boolean {
  const whole = (call: OutlinedCall) => joinSketches([call.sketch('tools'), call.sketch('system')])
  return areAlike(a.sketch('system'), b.sketch('system')) && sameToolNames(a, b) && areAlike(whole(a), whole(b))
}
