import { groupBy } from '../../basics/groups.js'
import { REDACTED } from '../../secrets/marks.js'
import type { Redactor } from '../../secrets/redaction.js'
import type { ReplayContext } from '../context.js'
import { requestAsStored } from '../old-formats.js'
import type { Exchange, RecordedRequest } from '../recording-schema.js'
import { mastra } from './agent-programs.js'
import { bodyOf, valueAt } from './blocks.js'
import { isDigestOf, type Names } from './digest.js'
import type { Folders } from './folders.js'
import { isMadeUp, type Leaf, type Leaves, leavesOf, madeUpPart } from './leaves.js'
import { OldRequest } from './old-requests.js'
import { differingHeaders, routeOf } from './recorded-request.js'
import { type ComparableBlock, type ComparableBody, RequestReader } from './request-reader.js'

/** A request that a recorded one is sought for. */
export interface Sought {
  route: string
  headers: RecordedRequest['headers']
  body: ComparableBody
  redactor?: Redactor
  /** Its body with every secret blanked, which is all that some releases kept when they rewrote format 1 or 2. */
  blanked?(): unknown
}

/** A folder or an id as it was recorded, and as it is now. */
export type Renaming = [recorded: string, now: string, kind: string]

/** Compares requests with the recorded exchanges of one execution. */
export class Matcher {
  private readonly byRoute: Map<string, number[]>
  private readonly reader: RequestReader
  private readonly recordedFolders: Folders = {}
  private readonly bodies = new Map<number, ComparableBody>()
  private readonly otherLeaves = new WeakMap<ComparableBlock, Leaves[]>()
  private readonly agreed = new WeakMap<ComparableBlock, { recorded: ComparableBlock; renamings: Renaming[] }>()
  private readonly oldRequests = new WeakMap<Sought, Partial<Record<1 | 2, OldRequest>>>()

  constructor(
    private readonly exchanges: readonly Exchange[],
    private readonly context: ReplayContext,
  ) {
    this.byRoute = groupBy(exchanges.keys(), (index) => routeOf((exchanges[index] as Exchange).request))
    this.reader = new RequestReader(context)
    for (const { folders } of exchanges) Object.assign(this.recordedFolders, folders)
  }

  /** The indexes of the exchanges on a route, in recorded order. */
  onRoute(route: string): readonly number[] {
    // A path can hold a key too.
    return this.byRoute.get(route) ?? [...this.byRoute].find(([blanked]) => fillsBlanks(blanked, route))?.[1] ?? []
  }

  /** The indexes of the exchanges that have the same request as another recorded one. */
  sameAs({ request, folders }: Exchange): number[] {
    const route = routeOf(request)
    if (this.onRoute(route).length === 0) return []
    const sought = { route, headers: request.headers, body: this.reader.readRecorded(request.body, folders) }
    return this.onRoute(route).filter((index) => this.match(index, sought))
  }

  /** What is renamed if the exchange answers the request, and `undefined` if it does not. */
  match(index: number, sought: Sought): Renaming[] | undefined {
    const exchange = this.exchanges[index] as Exchange
    if (differingHeaders(exchange, sought.headers, this.context.ignored).length > 0) return undefined
    const recorded = this.recordedBody(index)
    if (recorded.blocks.size !== sought.body.blocks.size) return undefined

    const ofBlocks: Renaming[][] = []
    // The requests of one execution differ soonest at their ends.
    for (const [name, block] of [...recorded.blocks].reverse()) {
      const renamings = this.matchBlock(exchange, block, sought.body.blocks.get(name), sought)
      if (!renamings) return undefined
      ofBlocks.push(renamings)
    }
    const renamings = ofBlocks.reverse().flat()
    if (!isOneToOne(renamings)) return undefined
    for (const [where, id] of recorded.labels) renamings.push([id, sought.body.labels.get(where) ?? id, 'id'])
    this.prepareOldAnswer(exchange, recorded, sought)
    return renamings
  }

  recordedBody(index: number): ComparableBody {
    const { request, folders } = this.exchanges[index] as Exchange
    const body = this.bodies.get(index) ?? this.reader.readRecorded(requestAsStored(request).body, folders)
    this.bodies.set(index, body)
    return body
  }

  matchBlock(
    exchange: Exchange,
    recorded: ComparableBlock,
    sent: ComparableBlock | undefined,
    sought: Sought,
  ): Renaming[] | undefined {
    if (!sent) return undefined
    const known = this.agreed.get(sent)
    if (known?.recorded === recorded) return known.renamings

    let renamings = this.matchAnyReading(recorded, sent, sought)
    const old = renamings ? undefined : this.oldRequest(exchange, sought)
    if (old) renamings = this.matchAnyReading(recorded, old.blockFor(sent), sought)
    if (old && !renamings && sought.blanked) {
      const blanked = valueAt(sought.blanked(), sent.place)
      renamings = matchLeaves(recorded.leaves, leavesOf(blanked, sent.place, sent.varying))
    }
    if (renamings) this.agreed.set(sent, { recorded, renamings })
    return renamings
  }

  private matchAnyReading(recorded: ComparableBlock, sent: ComparableBlock, sought: Sought): Renaming[] | undefined {
    let renamings = matchLeaves(recorded.leaves, sent.leaves)
    if (renamings) return renamings
    for (const other of this.otherLeavesOf(sent, sought)) renamings ??= matchLeaves(recorded.leaves, other)
    if (renamings || sent.varying.program !== mastra) return renamings
    // Releases that did not know Mastra made their digests with its times in them.
    return this.matchAnyReading(withoutProgram(recorded), withoutProgram(sent), sought)
  }

  /** A dummy counts as the key that was recorded only if the recording has a blank wherever it stands. */
  private prepareOldAnswer(exchange: Exchange, recorded: ComparableBody, sought: Sought): void {
    const old = this.oldRequest(exchange, sought)
    if (!old || !sought.redactor) return
    const fits = (request: OldRequest) =>
      [...sought.body.blocks].every(([name, sent]) =>
        this.matchAnyReading(recorded.blocks.get(name) as ComparableBlock, request.blockFor(sent), sought),
      )
    const other = old.withoutDummies()
    sought.redactor.oldRestorer = (other && fits(other) ? other : old).restorer(this.context.redact)
  }

  private oldRequest({ from_format }: Exchange, sought: Sought): OldRequest | undefined {
    const { redactor } = sought
    if (from_format === undefined || !redactor?.request) return undefined
    const byFormat = this.oldRequests.get(sought) ?? {}
    byFormat[from_format] ??= new OldRequest(from_format, sought.body.whole, redactor.request, redactor)
    this.oldRequests.set(sought, byFormat)
    return byFormat[from_format]
  }

  /**
   * The machine that recorded may have had other folders and credentials, and so have put marks and blanks elsewhere.
   * Its digests cannot be redone, so the sent block is read in each way that it might have been read there.
   */
  private otherLeavesOf(block: ComparableBlock, { redactor, body }: Sought): Leaves[] {
    const known = this.otherLeaves.get(block)
    if (known) return known
    const { place, original, compared, varying } = block
    // A variable may be set on only one of the machines, or hold a placeholder on this one.
    const withoutPlaceholders = redactor && valueAt(redactor.forMatching(bodyOf([block]), true), place)
    const values = new Set([compared, original, withoutPlaceholders ?? compared, redactor?.keys(compared) ?? compared])
    const variants = [...values].flatMap((value) =>
      this.foldersToTry(varying.folders, body.folders)
        .filter((folders) => value !== compared || folders !== varying.folders)
        .map((folders) => leavesOf(value, place, { ...varying, folders })),
    )
    this.otherLeaves.set(block, variants)
    return variants
  }

  /** A text may hold a constant, such as `/app`, that is a folder of just one of the machines. */
  private foldersToTry(marked: Folders, named: Folders): Folders[] {
    const onlyIn = (folders: Folders, others: Folders) =>
      Object.entries(folders).filter(([path, kind]) => kind !== 'scratch' && !others[path])
    const ofRecording = onlyIn(this.recordedFolders, marked)
    const both = ofRecording.length > 0 ? { ...Object.fromEntries(ofRecording), ...marked } : marked
    const withoutOne = onlyIn(named, this.recordedFolders).map(([path]) =>
      Object.fromEntries(Object.entries(both).filter(([other]) => other !== path)),
    )
    return [...new Set([marked, both, ...withoutOne])]
  }
}

function withoutProgram(block: ComparableBlock): ComparableBlock {
  const varying = { ...block.varying, program: undefined }
  return { ...block, varying, leaves: leavesOf(block.compared, block.place, varying) }
}

function matchLeaves(recorded: Leaves, sent: Leaves): Renaming[] | undefined {
  if (recorded.size !== sent.size) return undefined
  for (const [place, leaf] of recorded) if (!isSameLeaf(leaf, sent.get(place))) return undefined
  return [...recorded].flatMap(([place, leaf]) => renamingsOf(leaf, sent.get(place) as Leaf))
}

export function isSameLeaf(recorded: Leaf | undefined, sent: Leaf | undefined): boolean {
  if (!recorded || !sent) return false
  if (recorded.digest && !sent.digest) return isDigestOf(recorded.digest, sent.text)
  if (recorded.isString !== sent.isString) return false
  return recorded.text === sent.text || fillsBlanks(recorded.text, sent.text)
}

/** Whether `sent` is `blanked` with a word in each blank. Replay often has a dummy key where a real one was blanked. */
export function fillsBlanks(blanked: string, sent: string): boolean {
  if (!blanked.includes(REDACTED)) return blanked === sent
  // Both get a final \0, so that a blank at the very end is followed by text like any other.
  const [first = '', ...pieces] = `${blanked}\0`.split(REDACTED)
  const text = `${sent}\0`
  if (!text.startsWith(first)) return false
  let at = first.length
  for (const piece of pieces) {
    const next = text.startsWith(REDACTED, at) ? at + REDACTED.length : text.indexOf(piece, at)
    const filler = text.slice(at, next)
    if (next < 0 || !text.startsWith(piece, next) || !(filler === REDACTED || /^[\w-]*$/.test(filler))) return false
    at = next + piece.length
  }
  return at === text.length
}

function renamingsOf(recorded: Leaf, sent: Leaf): Renaming[] {
  return Object.entries(recorded.names).flatMap(([kind, names]) => {
    const all = sent.names[kind as keyof Names] ?? []
    // A digest lists each name once.
    const now = recorded.digest ? [...new Set(all)] : all
    return names
      .map((name, at): Renaming => [name, now[at] ?? now.at(-1) ?? name, kind])
      .filter(([name]) => name !== REDACTED)
  })
}

/** Whether each recorded id or scratch folder has just one new name, and the reverse. Else a result has changed calls. */
function isOneToOne(renamings: readonly Renaming[]): boolean {
  const [forward, back] = [new Map<string, string>(), new Map<string, string>()]
  for (const [recordedName, name, kind] of renamings) {
    if (!isMadeUp(kind)) continue
    const [recorded, now] = [madeUpPart(recordedName), madeUpPart(name)]
    if ((forward.get(recorded) ?? now) !== now || (back.get(now) ?? recorded) !== recorded) return false
    forward.set(recorded, now)
    back.set(now, recorded)
  }
  return true
}
