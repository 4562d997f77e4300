import type { PathOrPattern } from '../../domain/options.js'
import { applyEdits, type Edit } from '../../secrets/edits.js'
import type { RequestHead } from '../../secrets/known-secrets.js'
import { editsToFill } from '../../secrets/marks.js'
import { MissedSecrets } from '../../secrets/missed-secrets.js'
import { inFormat1 } from '../../secrets/old-rules/format-1.js'
import { Format2Redactor } from '../../secrets/old-rules/format-2.js'
import { editsToFillLabelled } from '../../secrets/old-rules/old-marks.js'
import type { Redactor, SeenSecrets } from '../../secrets/redaction.js'
import { isSameJson, valueAt } from './blocks.js'
import { leavesOf } from './leaves.js'
import { portablePath } from './portable-path.js'
import type { ComparableBlock } from './request-reader.js'

/** By the `seen` of an execution, which outlasts its player. */
const missedByExecution = new WeakMap<SeenSecrets, MissedSecrets>()

/** A request that is being sent, as format 1 or 2 would have stored it. Those kept nothing of what they blanked. */
export class OldRequest {
  private readonly body: unknown
  private readonly compared: unknown
  private readonly taken: string[]
  private readonly blocks = new Map<ComparableBlock, ComparableBlock>()

  constructor(
    private readonly format: 1 | 2,
    private readonly sent: unknown,
    private readonly head: RequestHead,
    private readonly redactor: Redactor,
    dummiesToo = false,
  ) {
    const rules = format === 2 ? new Format2Redactor(redactor.selection, head, dummiesToo) : undefined
    // Format 2 counted the secrets of a path before those of the body.
    rules?.value(portablePath(head.path))
    this.body = rules ? rules.value(sent) : inFormat1(sent, head)
    this.taken = [...(rules?.taken ?? [])]
    this.compared = redactor.forMatching(this.body)
  }

  /** The same with this run's dummy keys blanked as well, if it holds any. */
  withoutDummies(): OldRequest | undefined {
    const other = new OldRequest(this.format, this.sent, this.head, this.redactor, true)
    return isSameJson(other.body, this.body) ? undefined : other
  }

  blockFor(sent: ComparableBlock): ComparableBlock {
    const known = this.blocks.get(sent)
    if (known) return known
    const { place, varying } = sent
    const [original, compared] = [valueAt(this.body, place), valueAt(this.compared, place)]
    const block = { place, varying, original, compared, leaves: leavesOf(compared, place, varying) }
    this.blocks.set(sent, block)
    return block
  }

  /** What fills in the marks of its recorded answer. Ask for each request that is played, since later ones count on it. */
  restorer(redact: readonly PathOrPattern[]): (text: string) => Edit[] {
    const missed = missedByExecution.get(this.redactor.seen) ?? new MissedSecrets(redact)
    missedByExecution.set(this.redactor.seen, missed)
    const { redactor } = missed.read(this.body)
    const old = (mark: string) => applyEdits(mark, editsToFill(mark, [this.taken]))
    const rewritten = (mark: string) => applyEdits(mark, redactor.editsToRestore(mark))
    return (text) => editsToFillLabelled(text, { old, rewritten })
  }
}
