import { useMemo } from 'preact/hooks'
import { plural } from '../../../basics/numbers.js'
import type { Session } from '../../../domain/schema.js'
import { UNKNOWN_MODEL } from '../../../pricing/names.js'
import { type CallWithTurns, type ChatTurn, conversationOf } from '../../answers/conversation.js'
import { recordNotes } from '../../call-notes.js'
import { BACKGROUND, isDefinition } from '../../transcript.js'
import { callCost } from '../../usage-rows.js'
import { Changes, Text } from './text.js'
import { transcripts } from './this-run.js'
import { Disclosure, List, Within } from './widgets.js'

/** A session's turns, each once, and then its children's. A judge's are folded. */
export function Conversation({ session }: { session: Session }) {
  const exchanges = useMemo(() => conversationOf(session, transcripts), [session])
  return (
    <div class="conversation">
      <List name="turns" items={exchanges} size={100}>
        {(exchange, at) => (
          <Within name={`call ${at + 1}`}>
            <Call exchange={exchange} at={at} />
          </Within>
        )}
      </List>
      <List name="children" items={session.children} size={20}>
        {(child, at) => (
          <Disclosure name={`child ${at + 1}`} summary={<b>{child.name}</b>} open={child.role !== 'judge'}>
            {() => <Conversation session={child} />}
          </Disclosure>
        )}
      </List>
    </div>
  )
}

function Call({ exchange: { call, follows, turns }, at }: { exchange: CallWithTurns; at: number }) {
  const facts =
    'status' in call
      ? [`rejected with ${call.status}`]
      : [call.model ?? UNKNOWN_MODEL, callCost(call), ...recordNotes({ ...call, tool_calls: [] })]
  if (follows !== undefined && follows !== at - 1) facts.push(`goes on from call ${follows + 1}`)
  const definitions = turns.filter(isDefinition)
  const isNoted = 'status' in call || call.cache_break
  return (
    <div class="exchange">
      <small class={isNoted ? 'caption noted' : 'caption'}>
        call {at + 1} · {facts.join(' · ')}
      </small>
      {definitions.length > 0 && (
        <Disclosure name="tools" summary={<span class="muted">{plural(definitions.length, 'tool definition')}</span>}>
          {() => <Turns turns={definitions} />}
        </Disclosure>
      )}
      <Turns turns={turns.filter((turn) => !isDefinition(turn))} />
    </div>
  )
}

function Turns({ turns }: { turns: ChatTurn[] }) {
  return turns.map(({ kind, label, text, changes, result }, at) => {
    const room = kind === 'user' || kind === 'reply' || kind === 'assistant' ? undefined : BACKGROUND
    return (
      <div key={at} class={`turn turn-${kind}`}>
        <div>
          <small>{label}</small>
          {changes ? <Changes changes={changes} /> : <Text name={`turn ${at + 1}`} text={text} room={room} />}
        </div>
        {result !== undefined && (
          <div>
            <small>result</small>
            <Text name={`result ${at + 1}`} text={result} room={room} />
          </div>
        )}
      </div>
    )
  })
}
