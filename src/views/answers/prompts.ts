import { processOf, type SavedCall, type SavedPassage, type Transcripts } from '../../domain/transcripts.js'
import { decodeList } from '../../prompts/list-delta.js'

/** A call's prompt against that of the call it builds on. */
export interface PromptChange {
  /** What a reader has not seen yet, in order. */
  added: SavedPassage[]
  /** What the earlier prompt had and this one lacks. */
  dropped: SavedPassage[]
  /** Those of `added` that come before a passage that was kept, and so were not appended. */
  inserted: Set<SavedPassage>
  /** It ends as the earlier prompt did, or goes on from there. */
  continues: boolean
}

/** Spells out saved prompts, which list only what they add to an earlier one. */
export class Prompts {
  private readonly lists = new Map<string, SavedPassage[]>()

  constructor(private readonly transcripts: Transcripts) {}

  call(key: string | undefined): SavedCall | undefined {
    const { calls } = this.transcripts
    return key !== undefined && Object.hasOwn(calls, key) ? calls[key] : undefined
  }

  changeOf(key: string): PromptChange {
    const { steps = [], base } = this.call(key) ?? {}
    const before = this.listOf(base)
    const change: PromptChange = { added: [], dropped: [], inserted: new Set(), continues: false }
    let next = 0
    for (const step of steps) {
      // A step is one passage's index, or a stretch of the earlier prompt. A stretch that starts before `next`
      // is something said again, such as a second "yes".
      if (typeof step === 'number' || step[0] < next) {
        for (const passage of decodeList([step], before, this.passagesFor(key))) change.added.push(passage)
        continue
      }
      for (const passage of before.slice(next, step[0])) change.dropped.push(passage)
      for (const passage of change.added.slice(change.inserted.size)) change.inserted.add(passage)
      next = step[0] + step[1]
    }
    change.continues = next > 0 && next === before.length
    change.dropped = change.dropped.concat(before.slice(next))
    return change
  }

  listOf(key: string | undefined): SavedPassage[] {
    const pending: string[] = []
    for (let at = key; at !== undefined && !this.lists.has(at); at = this.call(at)?.base) pending.push(at)
    for (const each of pending.reverse()) {
      const { steps = [], base = '' } = this.call(each) ?? {}
      this.lists.set(each, decodeList(steps, this.lists.get(base) ?? [], this.passagesFor(each)))
    }
    return this.lists.get(key ?? '') ?? []
  }

  /** The passages that the call's process has listed. */
  passagesFor(key: string): SavedPassage[] {
    return this.transcripts.passages[processOf(key)] ?? []
  }

  /** The whole texts of the run's first passages of this kind and name. */
  *textsLike({ kind, name }: SavedPassage, most: number): Generator<string> {
    let left = most
    for (const passages of Object.values(this.transcripts.passages)) {
      for (const each of passages) {
        if (each.kind !== kind || each.name !== name) continue
        if (left-- === 0) return
        yield passageText(each, passages)
      }
    }
  }
}

const latestText = new WeakMap<readonly SavedPassage[], { passage: SavedPassage; text: string }>()

/** A passage can be stored as its difference from an earlier one among `passages`. */
export function passageText(passage: SavedPassage, passages: readonly SavedPassage[]): string {
  // A text that grows with each call is built on the last one, and not from the first every time.
  const latest = latestText.get(passages)
  const chain: SavedPassage[] = []
  let each: SavedPassage | undefined = passage
  for (; each && each !== latest?.passage; each = passages[each.within?.passage ?? -1]) chain.push(each)
  const whole = chain.reduceRight(
    (earlier, { text, within }) =>
      within ? earlier.slice(0, within.start) + text + earlier.slice(earlier.length - within.end) : text,
    (each && latest?.text) ?? '',
  )
  latestText.set(passages, { passage, text: whole })
  return whole
}
