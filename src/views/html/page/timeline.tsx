import { partLabel } from '../../../analysis/cost-by-part.js'
import { duration, integer, orUnknown } from '../../../basics/numbers.js'
import type { PromptPart, UsageRecord } from '../../../domain/schema.js'
import { promptSize } from '../../../domain/tokens.js'
import { UNKNOWN_MODEL } from '../../../pricing/names.js'
import { recordNotes } from '../../call-notes.js'
import { promptCount } from '../../figures.js'
import { callCost } from '../../usage-rows.js'
import type { CallEvent } from './events.js'
import { Paged, share } from './widgets.js'

/** In the order in which a prompt holds them, so that growth shows at the right end. */
const KINDS: PromptPart['kind'][] = ['tools', 'system', 'stored', 'user', 'assistant', 'media', 'tool_result']

/** One line for each call: when it ran, and what its prompt was made of. */
export function Timeline({ events }: { events: CallEvent[] }) {
  const records = events.flatMap((event) => event.record ?? [])
  const end = events.reduce((last, { start, record }) => Math.max(last, (start ?? 0) + (record?.duration_ms ?? 0)), 0)
  const largest = records.reduce((most, { tokens }) => Math.max(most, promptSize(tokens)), 0)
  const kinds = new Set(records.flatMap(({ prompt_parts = [] }) => prompt_parts.map(({ kind }) => kind)))
  return (
    <div class="timeline">
      <div class="event muted">
        <span>call</span>
        <span>{end > 0 ? `time, 0 to ${duration(end)}` : 'time not recorded'}</span>
        <span>prompt, 0 to {integer(largest)} tokens</span>
        <span>cost</span>
      </div>
      <Paged name="calls" items={events} size={30}>
        {(shown) => shown.map((event, at) => <EventLine key={at} event={event} end={end} largest={largest} />)}
      </Paged>
      {kinds.size > 0 && (
        <p class="legend">
          Estimated parts:
          {KINDS.filter((kind) => kinds.has(kind)).map((kind) => (
            <span key={kind} class={`part-${kind}`}>
              {partLabel({ kind })}
            </span>
          ))}
        </p>
      )}
    </div>
  )
}

function EventLine({ event, end, largest }: { event: CallEvent; end: number; largest: number }) {
  const { child, start, record, status } = event
  const left = share(start ?? 0, end)
  if (!record) {
    return (
      <div class="event rejected" data-item>
        <span>
          rejected with {status}
          <small>{child}</small>
        </span>
        <span class="track">
          <i style={{ left }} />
        </span>
        <span />
        <span class="muted">not usage</span>
      </div>
    )
  }
  const { tokens, duration_ms, first_byte_ms } = record
  const notes = recordNotes(record)
  const timing = duration_ms === undefined ? [] : [duration(duration_ms)]
  if (first_byte_ms !== undefined) timing.push(`first byte after ${duration(first_byte_ms)}`)
  return (
    <div class={record.cache_break ? 'event broke' : 'event'} data-item>
      <span>
        {record.model ?? UNKNOWN_MODEL}
        <small>{child}</small>
      </span>
      <span>
        <span class="track">{start !== null && <i style={{ left, width: share(duration_ms ?? 0, end) }} />}</span>
        <small>{timing.join(', ')}</small>
      </span>
      <span>
        <PromptBar record={record} largest={largest} />
        <small>
          {promptCount(tokens)} in
          {tokens.cache_read ? ` (${integer(tokens.cache_read)} cached)` : ''}, {orUnknown(tokens.output)} out
        </small>
      </span>
      <span>{callCost(record)}</span>
      {notes.length > 0 && <small class="notes">{notes.join('; ')}</small>}
    </div>
  )
}

function PromptBar({ record: { prompt_parts, tokens }, largest }: { record: UsageRecord; largest: number }) {
  const parts = prompt_parts?.toSorted((a, b) => KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind))
  return (
    <span class="prompt">
      {!parts && <i style={{ width: share(promptSize(tokens), largest) }} title="no breakdown" />}
      {parts?.map((part, at) => (
        <i
          key={at}
          class={`part-${part.kind}`}
          style={{ width: share(part.tokens, largest) }}
          title={`${partLabel(part)}: about ${integer(part.tokens)} tokens`}
        />
      ))}
    </span>
  )
}
