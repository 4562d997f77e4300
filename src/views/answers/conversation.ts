import { sharedEnds } from '../../basics/shared-ends.js'
import { compareText } from '../../basics/text.js'
import type { Rejection, Session, UsageRecord } from '../../domain/schema.js'
import type { SavedPassage, Transcripts } from '../../domain/transcripts.js'
import { sum } from '../../stats/intervals.js'
import { changedWords, type TextChange } from './changes.js'
import { type PromptChange, Prompts, passageText } from './prompts.js'

export interface ChatTurn {
  kind: SavedPassage['kind'] | 'reply' | 'tool_call'
  label: string
  text: string
  /** What a tool call returned. */
  result?: string
  /** In place of `text`, where an earlier turn was edited. */
  changes?: TextChange[]
}

/** One call, with the turns that it added to the conversation. */
export interface CallWithTurns {
  call: UsageRecord | Rejection
  /** The index of the call whose prompt this one goes on from, if any. */
  follows?: number
  turns: ChatTurn[]
}

const LABELS: Record<SavedPassage['kind'], string> = {
  system: 'system',
  tools: 'definition of',
  user: 'user',
  assistant: 'assistant',
  tool_result: 'result of',
  media: 'media',
  stored: 'held by the vendor',
}

const NO_TRANSCRIPTS: Transcripts = { passages: {}, calls: {} }
const TOOL_CALL = /^([\w.:-]+)\((.*)\)$/s
const MOST_EARLIER_PROMPTS = 200
const SHORTEST_HISTORY = 200

/** A session's own calls and rejected attempts in the order that they started, with each turn once. */
export function conversationOf({ records, rejected = [] }: Session, transcripts = NO_TRANSCRIPTS): CallWithTurns[] {
  const conversation = new ChatBuilder(new Prompts(transcripts))
  const calls = [...records, ...rejected].sort((a, b) => compareText(a.started_at ?? '', b.started_at ?? ''))
  for (const call of calls) conversation.add(call)
  return conversation.exchanges
}

class ChatBuilder {
  readonly exchanges: CallWithTurns[] = []
  private readonly indexByKey = new Map<string | undefined, number>()
  /** Tool calls that have no result yet. Their id is known once a prompt has repeated them. */
  private readonly unanswered = new Map<ChatTurn, { name: string; id?: string | undefined }>()
  private lastAnswered: { id: string | undefined; turn: ChatTurn } | undefined

  constructor(private readonly prompts: Prompts) {}

  add(call: CallWithTurns['call']): void {
    const exchange: CallWithTurns = { call, turns: [] }
    const key = call.transcript
    const saved = this.prompts.call(key)
    if (key !== undefined && saved) {
      const change = this.prompts.changeOf(key)
      const base = this.indexByKey.get(saved.base)
      if (change.continues) exchange.follows = base
      const earlier = this.exchanges[base ?? -1]
      // A question that is asked again adds nothing to the prompt, and must still be shown, unless a rejected call is retried.
      const last = this.prompts.listOf(key).at(-1)
      const isRetry = earlier && 'status' in earlier.call && change.continues
      if (last && change.added.at(-1) !== last && !isRetry) change.added.push(last)
      this.addPrompt(exchange, key, change, earlier)
      if (saved.reply && 'tokens' in call) this.addReply(exchange, saved.reply, call.tool_calls)
      this.indexByKey.set(key, this.exchanges.length)
    }
    this.exchanges.push(exchange)
  }

  private addPrompt(
    exchange: CallWithTurns,
    key: string,
    change: PromptChange,
    earlier: CallWithTurns | undefined,
  ): void {
    const passages = this.prompts.passagesFor(key)
    const replied = earlier?.turns.filter(({ kind }) => kind === 'reply' || kind === 'tool_call') ?? []
    for (const passage of change.added) {
      const { kind, name } = passage
      const at = change.dropped.findIndex((each) => each.kind === kind && each.name === name)
      const replaced = at < 0 ? undefined : change.dropped.splice(at, 1)[0]
      const before = replaced && passageText(replaced, passages)
      const text = passageText(passage, passages)
      const turn: ChatTurn = { kind, label: [LABELS[kind], name].filter(Boolean).join(' '), text }

      if (kind === 'assistant' && this.isEcho(passage, text, replied)) continue
      // Other passages that replace one are new turns, as when each call sends only its latest question.
      const rewritesHistory = change.inserted.has(passage) && this.prompts.listOf(key).some(isAssistants)
      const isEdit = kind === 'system' || kind === 'tools' || rewritesHistory
      let edited: ChatTurn | undefined
      if (before === undefined) edited = this.asEditOfOtherConversation(exchange, passage, turn)
      else edited = isEdit ? asEdit(turn, before) : asGrowth(turn, before)

      // A result that replaces an older one in the history answers none of the open tool calls.
      const isNewResult = kind === 'tool_result' && (before === undefined || !isEdit)
      if (edited) exchange.turns.push(edited)
      else if (kind === 'assistant') exchange.turns.push(this.toolCall(text, passage.id) ?? turn)
      else if (!(isNewResult && this.attachToItsCall(passage, text))) exchange.turns.push(turn)
    }
  }

  /** Whether a passage repeats the last reply, which was shown already. A repeated tool call brings its id, which is noted. */
  private isEcho({ id }: SavedPassage, text: string, replied: ChatTurn[]): boolean {
    const echo = squeezed(text)
    const at = replied.findIndex((turn) =>
      turn.kind === 'reply' ? squeezed(turn.text).includes(echo) : echo === squeezed(this.asSent(turn)),
    )
    const turn = replied[at]
    if (turn?.kind === 'tool_call') {
      Object.assign(this.unanswered.get(turn) ?? {}, { id })
      replied.splice(at, 1)
    }
    return turn !== undefined
  }

  private asSent(turn: ChatTurn): string {
    return `${this.unanswered.get(turn)?.name}(${turn.text})`
  }

  /** A conversation's first call can miss the cache of another conversation, whose system prompt was nearly the same. */
  private asEditOfOtherConversation(
    { call }: CallWithTurns,
    passage: SavedPassage,
    turn: ChatTurn,
  ): ChatTurn | undefined {
    const broken = 'tokens' in call ? call.cache_break : undefined
    if (broken?.kind !== passage.kind || broken.name !== passage.name) return undefined
    let nearest = { text: '', shared: 0 }
    for (const text of this.prompts.textsLike(passage, MOST_EARLIER_PROMPTS)) {
      const { start, end } = sharedEnds(text, turn.text)
      if (text !== turn.text && start + end > nearest.shared) nearest = { text, shared: start + end }
    }
    const edited = asEdit(turn, nearest.text)
    return edited && { ...edited, text: turn.text, label: `${turn.label}, changed from another conversation's` }
  }

  /** Puts a tool's result into the turn that called the tool. It is false if no such turn is found. */
  private attachToItsCall({ id, name }: SavedPassage, text: string): boolean {
    const open = [...this.unanswered]
    // A prompt that continues a stored answer does not repeat its calls or name their tools, so their order decides.
    const inOrder = () =>
      open.find(([, call]) => (name ?? call.name) === call.name && (call.id === undefined || id === undefined))
    const byId = open.find(([, call]) => id !== undefined && call.id === id)
    // One result can be several passages.
    const begun = id !== undefined && id === this.lastAnswered?.id ? this.lastAnswered.turn : undefined
    const turn = byId?.[0] ?? begun ?? inOrder()?.[0]
    if (!turn) return false
    turn.result = turn.result === undefined ? text : `${turn.result}\n${text}`
    this.unanswered.delete(turn)
    this.lastAnswered = { id, turn }
    return true
  }

  /** A saved reply is its words, then a line for each tool call. */
  private addReply({ turns }: CallWithTurns, reply: string, toolNames: readonly string[] = []): void {
    let words = `\n${reply}`
    const calls: string[] = []
    for (const name of toolNames.toReversed()) {
      const at = words.lastIndexOf(`\n${name}(`)
      if (at < 0) continue
      calls.unshift(words.slice(at + 1))
      words = words.slice(0, at)
    }
    if (words !== '') turns.push({ kind: 'reply', label: 'reply', text: words.slice(1) })
    for (const text of calls) turns.push(this.toolCall(text) ?? { kind: 'reply', label: 'reply', text })
  }

  private toolCall(text: string, id?: string): ChatTurn | undefined {
    const [, name, input = ''] = TOOL_CALL.exec(text) ?? []
    if (name === undefined) return undefined
    const turn: ChatTurn = { kind: 'tool_call', label: `call of ${name}`, text: input }
    this.unanswered.set(turn, { name, id })
    return turn
  }
}

/** Clients write a tool's arguments again, with other spacing, and a call without any as `{}`. */
const squeezed = (text: string): string => text.replace(/\s+/g, '').replace(/\(\{\}\)$/, '()')

const isAssistants = ({ kind }: SavedPassage): boolean => kind === 'assistant'

/** A turn as the words in which it differs from `before`, unless most of it is new. */
function asEdit(turn: ChatTurn, before: string): ChatTurn | undefined {
  if (before === '' || before === turn.text) return undefined
  const changes = changedWords(before, turn.text)
  const added = sum(changes.map(({ kind, text }) => (kind === 'added' ? text.length : 0)))
  return added <= turn.text.length / 2 ? { ...turn, label: `${turn.label}, changed`, text: '', changes } : undefined
}

/** Some agents keep their whole history in one string. This gives what a turn adds to it. */
function asGrowth(turn: ChatTurn, before: string): ChatTurn | undefined {
  const { kind, label, text } = turn
  if (kind !== 'user' || before.length < SHORTEST_HISTORY || text.length <= before.length) return undefined
  const { start, end } = sharedEnds(before, text)
  if (start + end < before.length) return undefined
  return { kind, label: `${label}, continued`, text: text.slice(start, text.length - end) }
}
