import type { CacheBreak } from '../domain/schema.js'
import type { BlockOutline } from './outline.js'
import type { Link, OutlinedCall } from './outlined-call.js'

export interface Change extends Pick<CacheBreak, 'name' | 'change'> {
  kind: 'model' | 'tools' | 'system' | 'messages'
  /** How many of the later call's blocks come before it. */
  at: number
}

/** All that keeps the first `length` blocks of `call` from being the prefix that `earlier` sent, in the prompt's order. */
export function allChanges(call: OutlinedCall, { earlier, length }: Link): Change[] {
  const changes: Change[] = []
  if (earlier.model !== call.model) changes.push({ kind: 'model', name: earlier.model, at: 0 })
  if (earlier.headId !== call.headId) changes.push(...headChanges(earlier, call))
  if (length <= call.headLength) return changes

  const [before, after] = [earlier.outline.settings, call.outline.settings]
  const option = Object.keys({ ...before, ...after }).find((name) => before[name] !== after[name])
  if (option) changes.push({ kind: 'messages', name: option, change: 'option', at: call.headLength })
  if (!call.link?.rewritten) return changes

  const history = earlier.blocks.slice(earlier.headLength)
  const at = firstDifference(history, call.blocks.slice(call.headLength, length)) ?? 0
  const change = length - call.headLength < history.length ? 'removed' : 'edited'
  return [...changes, { kind: 'messages', name: history[at]?.name, change, at: call.headLength + at }]
}

function headChanges(earlier: OutlinedCall, call: OutlinedCall): Change[] {
  const changes: Change[] = []
  const [before, after] = [earlier.head('tools'), call.head('tools')]
  const tool = firstDifference(before, after)
  if (tool !== undefined) changes.push({ kind: 'tools', ...toolChange(before, after), at: tool })
  // A system message among the first call's input is kept by the vendor, and not sent again.
  if (call.outline.continues && call.head('system').length === 0) return changes
  const system = firstDifference(earlier.head('system'), call.head('system'))
  if (system !== undefined) changes.push({ kind: 'system', at: after.length + system })
  return changes
}

function firstDifference(a: readonly BlockOutline[], b: readonly BlockOutline[]): number | undefined {
  for (let at = 0; at < Math.max(a.length, b.length); at++) if (a[at]?.id !== b[at]?.id) return at
  return undefined
}

function toolChange(before: BlockOutline[], after: BlockOutline[]): Pick<Change, 'name' | 'change'> {
  const missingFrom = (others: BlockOutline[], tools: BlockOutline[]) => {
    const ids = new Set(others.map(({ id }) => id))
    return tools.find(({ id }) => !ids.has(id))
  }
  const added = missingFrom(before, after)
  if (added) return { name: added.name, change: before.some(({ name }) => name === added.name) ? 'edited' : 'added' }
  const removed = missingFrom(after, before)
  return removed ? { name: removed.name, change: 'removed' } : { change: 'reordered' }
}
