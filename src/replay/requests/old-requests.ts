import type { PathOrPattern } from '../../domain/options.js'
import { applyEdits, type Edit } from '../../secrets/edits.js'
import type { RequestHead } from '../../secrets/known-secrets.js'
import { editsToFill } from '../../secrets/marks.js'
import { inFormat1 } from '../../secrets/old-rules/format-1.js'
import { Format2Redactor } from '../../secrets/old-rules/format-2.js'
import { MissedSecrets } from '../../secrets/old-rules/missed-secrets.js'
import { editsToFillLabelled } from '../../secrets/old-rules/old-marks.js'
import type { Redactor, SeenSecrets } from '../../secrets/redaction.js'
import { valueAt } from './blocks.js'
import { leavesOf } from './leaves.js'
import { portablePath } from './portable-path.js'
import type { ComparableBlock } from './request-reader.js'

/** By the `seen` of an execution, which outlasts its player. */
const missedByExecution = new WeakMap<SeenSecrets, MissedSecrets>()

/** A request that is being sent, as format 1 or 2 would have stored it. Those kept nothing of what they blanked. */
export class OldRequest {
  private readonly body: unknown
  private readonly compared: unknown
  private readonly taken: string[] = []
  private readonly blocks = new Map<ComparableBlock, ComparableBlock>()

  constructor(
    format: 1 | 2,
    private readonly sent: unknown,
    private readonly head: RequestHead,
    private readonly redactor: Redactor,
  ) {
    if (format === 1) this.body = inFormat1(sent, head)
    else ({ body: this.body, taken: this.taken } = this.inFormat2(false))
    this.compared = redactor.forMatching(this.body)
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
    let lists: string[][] | undefined
    const old = (mark: string) => {
      lists ??= [this.taken, this.inFormat2(true).taken]
      return applyEdits(mark, editsToFill(mark, lists))
    }
    const rewritten = (mark: string) => applyEdits(mark, redactor.editsToRestore(mark))
    return (text) => editsToFillLabelled(text, { old, rewritten })
  }

  private inFormat2(dummiesToo: boolean): { body: unknown; taken: string[] } {
    const redactor = new Format2Redactor(this.redactor.selection, this.head, dummiesToo)
    // Format 2 counted the secrets of a path before those of the body.
    redactor.value(portablePath(this.head.path))
    return { body: redactor.value(this.sent), taken: [...redactor.taken] }
  }
}
