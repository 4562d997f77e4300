import type { BlockOutline } from './outline.js'
import { historyIds, type Link, type OutlinedCall, sameToolNames } from './outlined-call.js'
import { areAlike } from './sketch.js'

/** How many calls with the same history are kept. A router and the agent that it chooses both send the first turn. */
const MOST_PER_HISTORY = 8
/** A first turn that was written again, say with a later time in it, differs in length by at most this share. */
const SAME_LENGTH = 0.02

const isReply = (block: BlockOutline | undefined): boolean =>
  block?.kind === 'assistant' || block?.sizing === 'reference'

const weightOf = (blocks: readonly BlockOutline[]): number => blocks.reduce((sum, { weight }) => sum + weight, 0)

/** Tells which of an execution's calls belong to one conversation, from what their prompts have in common. */
export class Conversations {
  private readonly byAnswerId = new Map<string | undefined, OutlinedCall>()
  private readonly byHistory = new Map<number, OutlinedCall[]>()
  private readonly byLastBlock = new Map<number | undefined, OutlinedCall>()
  private readonly byLastReply = new Map<number | undefined, OutlinedCall>()
  private latest: OutlinedCall | undefined

  /** Takes the calls in the order that they started, and gives each one's link to the call that it follows. */
  add(call: OutlinedCall): Link | undefined {
    const { blocks, headLength, record } = call
    const extended: Link[] = []
    const histories = historyIds(call)
    for (const [at, id] of histories.entries()) {
      for (const earlier of this.byHistory.get(id) ?? [])
        extended.push({ earlier, length: headLength + at + 1, rewritten: false })
    }
    const link = this.storedLink(call) ?? this.historyLink(call, extended)

    const history = histories.at(-1) ?? 0
    this.byHistory.set(history, [...(this.byHistory.get(history) ?? []), call].slice(-MOST_PER_HISTORY))
    if (record.id) this.byAnswerId.set(record.id, call)
    const lastReply = blocks.findLast(isReply)
    if (lastReply) this.byLastReply.set(lastReply.id, call)
    this.byLastBlock.set(blocks.at(-1)?.id, call)
    this.latest = call
    return link
  }

  private storedLink({ outline, blocks }: OutlinedCall): Link | undefined {
    const earlier = this.byAnswerId.get(outline.continues)
    const length = blocks.findLastIndex(({ kind, sizing }) => kind === 'stored' && sizing === 'hidden') + 1
    return earlier && { earlier, length, rewritten: false }
  }

  private historyLink(call: OutlinedCall, extended: Link[]): Link | undefined {
    const appended = bestOf(call, extended)
    // The prompt before this one ended where the last reply begins.
    let length = call.blocks.findLastIndex(isReply)
    while (isReply(call.blocks[length - 1])) length--
    if (length <= (appended?.length ?? call.headLength)) return appended
    // Another agent had this very history, so nothing rewrote it.
    if (extended.some((link) => link.length >= length)) return appended

    const before = call.blocks.slice(0, length)
    const lastReply = before.findLast(isReply)
    const candidates = [
      this.byLastBlock.get(before.at(-1)?.id),
      lastReply ? this.byLastReply.get(lastReply.id) : this.firstTurnLike(before),
    ]
    const earlier = candidates.find(
      (each) =>
        each?.outline.session === call.outline.session && each.answeredAt <= call.startedAt && sameAgent(each, call),
    )
    return earlier && earlier !== appended?.earlier ? { earlier, length, rewritten: true } : appended
  }

  private firstTurnLike(blocks: readonly BlockOutline[]): OutlinedCall | undefined {
    const { latest } = this
    if (!latest || latest.blocks.length !== blocks.length || latest.blocks.some(isReply)) return undefined
    const weight = weightOf(latest.blocks.slice(latest.headLength))
    return Math.abs(weightOf(blocks.slice(latest.headLength)) - weight) <= SAME_LENGTH * weight ? latest : undefined
  }
}

const sameAgent = (a: OutlinedCall, b: OutlinedCall): boolean =>
  a.headId === b.headId || areAlike(a.sketch('system'), b.sketch('system'))

/** Of the calls whose whole history this one begins with, the one that it follows. The longest come last. */
function bestOf(call: OutlinedCall, extended: Link[]): Link | undefined {
  const links = extended.filter(({ earlier }) => earlier.answeredAt <= call.startedAt)
  const sameModel = ({ earlier }: Link) => earlier.model === call.model
  const isAnswered = ({ length }: Link) => isReply(call.blocks[length])

  // One question put to two models makes two conversations.
  const own = links.findLast((link) => (sameModel(link) || isAnswered(link)) && sameAgent(link.earlier, call))
  if (own) {
    const unchanged = (link: Link) => link.length === own.length && link.earlier.headId === call.headId
    return links.findLast((link) => unchanged(link) && sameModel(link)) ?? own
  }
  // A sub-agent that is handed the history has tools, a model or a session of its own.
  return links.findLast(
    (link) =>
      isAnswered(link) &&
      sameModel(link) &&
      link.earlier.outline.session === call.outline.session &&
      sameToolNames(link.earlier, call),
  )
}
