import { tryParse } from '../basics/json.js'
import type { Place } from '../secrets/places.js'
import type { Redactor, SeenSecrets } from '../secrets/redaction.js'
import type { ModelRequest } from '../wire/request.js'
import type { ReplayContext } from './context.js'
import { mapBlocks, valueAt } from './requests/blocks.js'
import { type ComparableBlock, type ComparableBody, RequestReader } from './requests/request-reader.js'
import { BodyStorer } from './requests/stored-body.js'

export const parsedBody = ({ body }: ModelRequest): unknown => (body ? (tryParse(body) ?? body) : undefined)

/** What one process has learnt from the calls of one execution. It is small, and is kept until the file ends. */
export class Learnt {
  /** The indexes of the recorded exchanges that were used. */
  readonly played = new Set<number>()
  /** Secrets that its requests have shown. */
  readonly seen: SeenSecrets = new Map()
  /** Secrets that only its answers held. Replay cannot give them back, so later requests are compared without them. */
  readonly lost = new Set<string>()
}

/** Caches what an execution's earlier calls worked out about their prompts. It is large, and may be dropped at any time. */
export class ExecutionMemory {
  readonly reader: RequestReader
  readonly storer = new BodyStorer()
  /** The ids of the blocks that it has put in the spool. */
  readonly spooled = new Set<string>()
  /** What the redactor knew when a block was found to hold no secret. */
  private readonly cleanAt = new WeakMap<ComparableBlock, string>()

  constructor(
    readonly context: ReplayContext,
    readonly learnt = new Learnt(),
  ) {
    this.reader = new RequestReader(context)
  }

  /** A body with every secret blanked. A block that held none is searched again only once another secret is known. */
  withoutSecrets(body: unknown, { blocks }: ComparableBody, redactor: Redactor): unknown {
    let { knowledge } = redactor
    const cleanBlock = (place: Place) => {
      const block = blocks.get(place.join('.'))
      return block && this.cleanAt.get(block) === knowledge ? block : undefined
    }
    let searched = redactor.value(mapBlocks(body, (block, place) => (cleanBlock(place) ? null : block)))
    if (redactor.knowledge !== knowledge) {
      // Replay numbers the secrets of the whole body, where a block that was skipped may hold the first.
      redactor.restartNumbering()
      searched = redactor.value(body)
      knowledge = redactor.knowledge
    }
    return mapBlocks(searched, (value, place) => {
      const block = blocks.get(place.join('.'))
      if (block && value === valueAt(body, place)) this.cleanAt.set(block, knowledge)
      return cleanBlock(place)?.original ?? value
    })
  }
}
