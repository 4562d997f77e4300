import { forEachLeaf, type Place } from '../../secrets/places.js'
import type { Redactor } from '../../secrets/redaction.js'
import type { ReplayContext } from '../context.js'
import { AGENT_PROGRAMS, type AgentProgram } from './agent-programs.js'
import { blocksOf, bodyOf, isSameJson, valueAt } from './blocks.js'
import { holdsId, holdsMetadata, idsInMetadata, isDistinctive, possibleIdsIn } from './client-ids.js'
import type { Folders } from './folders.js'
import { type Leaves, leavesOf, type Varying } from './leaves.js'

/** A request's body, ready to be compared or stored. */
export interface ComparableBody {
  /** As it was sent or recorded. */
  whole: unknown
  /** By place, joined with dots. Blocks of which nothing is compared are left out. */
  blocks: Map<string, ComparableBlock>
  folders: Folders
  /** Ids in its metadata, by where they are. */
  labels: Map<string, string>
}

export interface ComparableBlock {
  place: Place
  /** As it was sent. */
  original: unknown
  /** Without what matching ignores: the run's own credentials, and what `redact` selects. */
  compared: unknown
  varying: Varying
  leaves: Leaves
}

/** Reads the requests of one execution. A block that the last request had in the same place is not read again. */
export class RequestReader {
  private readonly latest = new Map<string, RequestBlock>()

  constructor(private readonly context: ReplayContext) {}

  /** A body that is being sent. */
  readSent(body: unknown, redactor: Redactor): ComparableBody {
    return this.read(body, this.blocksIn(body, redactor), undefined)
  }

  /** A body from a recording, with the folders that it named where it was made. */
  readRecorded(body: unknown, folders: Folders | undefined): ComparableBody {
    return this.read(body, this.blocksIn(body, undefined), folders)
  }

  private blocksIn(body: unknown, redactor: Redactor | undefined): RequestBlock[] {
    const shared = sharedBlocks(this.context)[redactor ? 'sent' : 'recorded']
    const all = blocksOf(body).map((block) => ({ ...block, name: block.place.join('.') }))
    const changed = all.filter(({ name, original }) => {
      const known = [this.latest.get(name), shared.get(name)].find(
        (block) => block && isSameJson(block.original, original),
      )
      if (known) this.latest.set(name, known)
      return !known
    })
    const compared = redactor ? redactor.forMatching(bodyOf(changed)) : body
    for (const { name, place, original } of changed) {
      const block = new RequestBlock(name, place, original, valueAt(compared, place), this.context)
      this.latest.set(name, block)
      shared.set(name, block)
    }
    return all.map(({ name }) => this.latest.get(name) as RequestBlock)
  }

  private read(whole: unknown, blocks: readonly RequestBlock[], recorded: Folders | undefined): ComparableBody {
    const folders: Folders = recorded ?? Object.assign({}, ...blocks.map((block) => block.folders()))
    // A root may show in just one block, as the folder above node_modules, but must be marked in all.
    const roots = Object.keys(folders).filter((path) => folders[path] === 'root')
    const ids = new Set(blocks.flatMap((block) => block.ids))
    const program = blocks.find((block) => block.program)?.program
    const request = { roots, ids, program, recorded, key: `${roots} ${program?.signature}` }

    const body: ComparableBody = {
      whole,
      blocks: new Map(),
      folders,
      labels: new Map(blocks.flatMap((block) => block.labels)),
    }
    for (const block of blocks) {
      const read = block.readIn(request)
      if (read.leaves.size > 0) body.blocks.set(block.name, read)
    }
    return body
  }
}

/** The tests of a file mostly begin with the same tools and instructions, so their readers share the latest blocks. */
function sharedBlocks(context: ReplayContext): Record<'sent' | 'recorded', Map<string, RequestBlock>> {
  const blocks = blocksByContext.get(context) ?? { sent: new Map(), recorded: new Map() }
  blocksByContext.set(context, blocks)
  return blocks
}

const blocksByContext = new WeakMap<ReplayContext, ReturnType<typeof sharedBlocks>>()

/** What the rest of a request tells of a block: which folders and ids to mark in it, and which program wrote it. */
interface Surroundings {
  roots: string[]
  ids: Set<string>
  program: AgentProgram | undefined
  recorded: Folders | undefined
  /** The same for the same roots and program. */
  key: string
}

class RequestBlock {
  readonly ids: string[] = []
  readonly labels: [where: string, id: string][] = []
  program: AgentProgram | undefined
  private readonly texts: string[] = []
  private possibleIds: string[] | undefined
  private named: Folders | undefined
  private latest: { key: string; read: ComparableBlock } | undefined

  constructor(
    readonly name: string,
    private readonly place: Place,
    readonly original: unknown,
    private readonly compared: unknown,
    private readonly context: ReplayContext,
  ) {
    forEachLeaf(bodyOf([{ place, original: compared }]), (leaf, at) => {
      if (typeof leaf === 'string') this.survey(leaf, at)
    })
  }

  folders(): Folders {
    this.named ??= this.context.finder.foldersIn(this.texts)
    return this.named
  }

  readIn({ roots, ids, program, recorded, key: ofRequest }: Surroundings): ComparableBlock {
    const repeated = this.idsRepeated(ids)
    const key = repeated.length === 0 ? ofRequest : `${ofRequest} ${repeated}`
    if (this.latest?.key === key) return this.latest.read

    const { place, original, compared, context } = this
    const folders = { ...context.finder.machine, ...(recorded ?? this.folders()) }
    for (const root of roots) folders[root] = 'root'
    const varying = { folders, ids: repeated, program, ignored: context.ignored }
    this.latest = { key, read: { place, original, compared, varying, leaves: leavesOf(compared, place, varying) } }
    return this.latest.read
  }

  private idsRepeated(ids: ReadonlySet<string>): string[] {
    if (ids.size === 0) return []
    this.possibleIds ??= [...new Set(this.texts.flatMap(possibleIdsIn))]
    return this.possibleIds.filter((word) => ids.has(word))
  }

  private survey(text: string, place: Place): void {
    this.program ??= AGENT_PROGRAMS.find(({ signature }) => signature.test(text))
    if (!holdsId(place)) this.texts.push(text)
    else if (isDistinctive(text)) this.ids.push(text)
    if (!holdsMetadata(place.slice(0, 1))) return
    for (const [index, id] of idsInMetadata(text).entries()) {
      this.ids.push(id)
      this.labels.push([`${place.join('.')} ${index}`, id])
    }
  }
}
